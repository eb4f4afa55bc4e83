"""The kinds of parameter, and the work that is done once for each family."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Protocol

import sympy
from sympy import S, Symbol

from ..._exact.compiling import value_function
from ..._exact.quantities import BASE_BITS, from_expr
from ..._numerics import precision
from ..._roots.terms import X
from ..evaluation.tails import Function
from .pieces import CompiledPiece

if TYPE_CHECKING:
    from ..family import Family

# A parameter is given as any number, text or symbol, and is read back as a SymPy expression.
Real = Annotated[Any, "real"]
Positive = Annotated[Any, "positive"]
NonNegative = Annotated[Any, "positive", "or zero"]  # the density is declared for positive values
Count = Annotated[Any, "positive", "integer"]
KINDS = (Real, Positive, NonNegative, Count)


class Annotation(Protocol):
    """One of ``KINDS``. Its first word is the assumption that a parameter's symbol gets."""

    __metadata__: tuple[str, ...]


class Check(NamedTuple):
    """A condition on the parameters."""

    condition: sympy.Rel
    margin: Function  # its larger side less its smaller
    is_strict: bool


class CompiledFamily(NamedTuple):
    """A family's declarations, as functions of the values of its parameters."""

    symbols: tuple[Symbol, ...]  # X, then the parameters
    labels: list[str]  # of the parameters, in messages
    checks: list[Check]
    counts: list[int]  # the positions of the parameters that must be whole
    certain: list[tuple[Function, Function]]
    pieces: list[CompiledPiece]


def compile_family(family: "type[Family]") -> CompiledFamily:
    """Run the declarations of a family on symbols, and compile what they return."""
    kinds = {name: kind.__metadata__ for name, kind in family.kinds.items()}
    free = [Symbol(name, real=True) for name in kinds]
    parameters = [sympy.Dummy(name, **{kind[0]: True}) for name, kind in kinds.items()]

    def prototype(symbols: Sequence[Symbol]) -> "Family":
        instance = object.__new__(family)
        instance.values = tuple(map(from_expr, symbols))
        return instance

    with precision(BASE_BITS):
        conditions = [
            symbol >= 0 if "or zero" in kind else symbol > 0
            for symbol, kind in zip(free, kinds.values())
            if "positive" in kind
        ]
        conditions += prototype(free).conditions()
        pieces = prototype(parameters).law(X)
        return CompiledFamily(
            (X, *parameters),
            [f"the {name} of {family.__name__}" for name in kinds],
            [
                Check(c, value_function(c.gts - c.lts, free), "=" not in c.rel_op)
                for c in conditions
            ],
            [index for index, kind in enumerate(kinds.values()) if "integer" in kind],
            [
                (value_function(gap, free), value_function(S(value), free))
                for gap, value in prototype(free).certain().items()
            ],
            [
                CompiledPiece(piece, parameters, family.discrete, family._is_users_own)
                for piece in (pieces if isinstance(pieces, list) else [pieces])
            ],
        )

"""The base of every family: its parameters, the checks on them, and its laws, compiled once a family."""

import inspect
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, dataclass_transform

import sympy
from sympy import Expr, S, Symbol

from .._exact.compiling import value_function
from .._exact.forms import piecewise, substitute
from .._exact.nodes import as_decimal
from .._exact.quantities import (
    BASE_BITS,
    ONE,
    ZERO,
    Quantity,
    Value,
    from_expr,
    less,
    rough_ball,
    sign,
    symbols_in,
    to_expr,
)
from .._inputs.values import to_value
from .._numerics import precision
from .._roots.terms import Exponent, Kernel, Term, X
from ..errors import InvalidInput
from .distribution import Constraint, domain_of
from .laws import DensityPiece, Piece
from .tails import Function
from .univariate import Univariate

Real = Annotated[Any, "real"]
Positive = Annotated[Any, "positive"]
Count = Annotated[Any, "positive", "integer"]
FAMILIES: dict[str, type["Family"]] = {}  # every family by its name


@dataclass_transform(frozen_default=True)
class Family(Univariate):
    """A subclass annotates its parameters in order, and writes ``law`` in terms of them."""

    names: ClassVar[tuple[str, ...]] = ()
    kinds: ClassVar[dict[str, Any]] = {}
    defaults: ClassVar[dict[str, object]] = {}
    __signature__: ClassVar[inspect.Signature]
    has_positive_factors = True
    discrete = False

    def law(self, x: Expr) -> DensityPiece | list[DensityPiece]:
        """Declare the density; a list if it has several pieces."""
        raise NotImplementedError

    def conditions(self) -> list[Any]:
        """Declare inequalities that the parameters must meet, beyond their annotations."""
        return []

    def certain(self) -> dict[Expr, Expr]:
        """Declare that where a key is 0, the class takes the key's value for certain."""
        return {}

    def __init_subclass__(cls) -> None:
        annotations = inspect.get_annotations(cls, eval_str=True)
        own = {name: kind for name, kind in annotations.items() if kind in (Real, Positive, Count)}
        cls.kinds = cls.kinds | own
        cls.defaults = cls.defaults | {name: vars(cls)[name] for name in own if name in vars(cls)}
        cls.names = tuple(cls.kinds)
        for index, name in enumerate(cls.names):
            setattr(cls, name, _parameter(index))
        either, required = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
        cls.__signature__ = inspect.Signature(
            [inspect.Parameter(n, either, default=cls.defaults.get(n, required)) for n in cls.names]
        )
        if cls.law is not Family.law:
            _register(cls)

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        family = type(self)
        if keywords or len(arguments) != len(self.names):
            try:
                bound = family.__signature__.bind(*arguments, **keywords)
            except TypeError as error:
                raise InvalidInput(
                    f"write {family.__name__}({', '.join(self.names)}): {error}"
                ) from None
            bound.apply_defaults()
            arguments = bound.args
        compiled = self._compiled()
        self.values = values = tuple(map(to_value, arguments, compiled.labels))
        for condition, function, least in compiled.checks:
            value = function(values)
            if type(value) is Quantity and symbols_in(value):
                broken = to_expr(value).is_nonpositive if least else to_expr(value).is_negative
            else:
                broken = sign(value) < least
            if broken:
                raise InvalidInput(f"{family.__name__} needs {condition}, but got {self}")
        for place in compiled.counts:
            if to_expr(values[place]).is_integer is False:
                raise InvalidInput(
                    f"{family.__name__} needs a whole {self.names[place]}, but got {self}"
                )

    @classmethod
    @cache
    def _compiled(cls) -> "_Compiled":
        return _compile(cls)

    def __repr__(self) -> str:
        given = dict(zip(self.names, self.parameters))
        has_defaults = all(given[name] == value for name, value in self.defaults.items())
        shown = (as_decimal(value) if value.is_Rational else value for value in self.parameters)
        pairs = (
            f"{name}={sympy.sstr(value, full_prec=False)}"
            for name, value in zip(self.names, shown)
            if not (name in self.defaults and has_defaults)
        )
        return f"{type(self).__name__}({', '.join(pairs)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and (type(self), self.parameters) == (
            type(other),
            other.parameters,
        )

    def __hash__(self) -> int:
        return hash((type(self), self.parameters))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.parameters

    @property
    def parameters(self) -> tuple[Expr, ...]:
        """The exact parameters, in order."""
        return tuple(map(to_expr, self.values))

    @property
    def free_symbols(self) -> set[Symbol]:
        return (
            set().union(*map(symbols_in, self.values))
            if Quantity in map(type, self.values)
            else set()
        )

    def substituted(self, values: Mapping[Symbol, Expr]) -> "Family":
        return type(self)(*(substitute(parameter, values) for parameter in self.parameters))

    def _filled(self, expr: Any, x: Expr = X) -> Any:
        return substitute(expr, dict(zip(self._compiled().symbols, (x, *self.parameters))))

    def typical_value(self) -> float:
        return float(rough_ball(self.terms[0].kernel.landmarks()[0]))

    def constraints(self) -> list[Constraint]:
        checks = self._compiled().checks
        sides = (
            Constraint(to_expr(side(self.values)), not (least or self.discrete))
            for _, side, least in checks
        )
        return [*domain_of(*self.parameters), *(pair for pair in sides if pair[0].free_symbols)]

    def density(self, x: Expr) -> Expr:
        if (only := self._certain_value()) is not None:
            return sympy.Piecewise((1, sympy.Eq(x, to_expr(only))), (0, True))
        branches = []
        for piece in self._compiled().pieces:
            low, high = (self._filled(S(end)) for end in piece.law.support)
            inside = sympy.And(
                low.is_infinite or x >= low, high.is_infinite or x <= high, low != high
            )
            if inside is not S.false:
                branches.append((self._filled(piece.law.density, x), inside))
        return (
            branches[0][0]
            if branches and branches[0][1] is S.true
            else piecewise([*branches, (S.Zero, True)])
        )

    def _certain_value(self) -> Value | None:
        for test, value in self._compiled().certain:
            if not symbols_in(gap := test(self.values)) and not sign(gap):
                return value(self.values)
        return None

    def _terms(self) -> list[Term]:
        if self.discrete and (only := self._certain_value()) is not None:
            return [Term(ONE, point_kernel(only))]
        pieces = self._compiled().pieces
        if len(pieces) == 1:
            return [Term(ONE, pieces[0].kernel(self.values, True, True))]
        pieces = [
            piece for piece in pieces if less(piece.low(self.values), piece.high(self.values))
        ]
        return [
            Term(ONE, piece.kernel(self.values, piece is pieces[0], piece is pieces[-1]))
            for piece in pieces
        ]


def _parameter(index: int) -> property:
    return property(lambda law: to_expr(law.values[index]))


def _register(family: type[Family]) -> None:
    """Make a family known by its name. A user's family never takes the name of one of ours."""
    known = FAMILIES.get(family.__name__)
    if known is None or not known.__module__.startswith(__package__):
        FAMILIES[family.__name__] = family


def point_kernel(point: Value) -> Kernel:
    """Return the discrete kernel that is 1 at one integer."""
    flat = Exponent([ZERO], {})
    return Kernel(
        ONE, ONE, flat, S.One, point, point + 1, lambda: S.One, lambda *_: ONE, lambda: [point]
    )


class _Compiled(NamedTuple):
    symbols: tuple[Symbol, ...]  # X, then the parameters
    labels: list[str]
    checks: list[
        tuple[Any, Function, int]
    ]  # a condition, its larger side less its smaller, the least sign
    counts: list[int]
    certain: list[tuple[Function, Function]]
    pieces: list[Piece]


def _compile(family: type[Family]) -> _Compiled:
    kinds = {name: note.__metadata__ for name, note in family.kinds.items()}
    free = [Symbol(name, real=True) for name in kinds]
    parameters = [sympy.Dummy(name, **{kind[0]: True}) for name, kind in kinds.items()]

    def prototype(symbols: Sequence[Symbol]) -> Family:
        instance = object.__new__(family)
        instance.values = tuple(map(from_expr, symbols))
        return instance

    with precision(BASE_BITS):
        conditions = [
            symbol > 0 for symbol, kind in zip(free, kinds.values()) if "positive" in kind
        ]
        conditions += prototype(free).conditions()
        laws = prototype(parameters).law(X)
        return _Compiled(
            (X, *parameters),
            [f"the {name} of {family.__name__}" for name in kinds],
            [
                (c, value_function(c.gts - c.lts, free), int("=" not in c.rel_op))
                for c in conditions
            ],
            [place for place, kind in enumerate(kinds.values()) if "integer" in kind],
            [
                (value_function(k, free), value_function(S(v), free))
                for k, v in prototype(free).certain().items()
            ],
            [
                Piece(law, parameters, family.discrete)
                for law in (laws if isinstance(laws, list) else [laws])
            ],
        )

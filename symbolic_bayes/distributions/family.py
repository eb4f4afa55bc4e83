"""The base of every parametric family on the line."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import ClassVar, Self

import sympy
from sympy import Expr, S, Symbol

from .._exact.constants import as_decimal
from .._exact.forms import piecewise, substitute
from .._exact.quantities import (
    ONE,
    Quantity,
    Value,
    from_expr,
    less,
    rough_ball,
    sign,
    symbols_in,
    to_expr,
)
from .._inputs.numbers import exact_coordinates
from .._inputs.types import VectorLike
from .._inputs.values import to_value
from .._numerics import fmpq
from .._numerics.caching import cached_property
from .._roots.terms import ExpTerm, Term, X, opaque_kernel
from ..errors import InvalidInput
from .distribution import BY_NAME, Constraint, between, domain_of, register
from .parametric.compiled import (
    KINDS,
    Annotation,
    CompiledFamily,
    Count,
    NonNegative,
    Positive,
    Real,
    compile_family,
)
from .parametric.keywords import Synonyms, in_order
from .parametric.pieces import CompiledPiece, DensityPiece
from .univariate import Univariate, integers

__all__ = ["FAMILIES", "Count", "DensityPiece", "Family", "NonNegative", "Positive", "Real"]

FAMILIES: dict[str, type["Family"]] = {}  # every family by its name


class Family(Univariate):
    """The base of every parametric family on the line.

    A subclass annotates its parameters in order as ``Real``, ``Positive``, ``NonNegative`` or
    ``Count``, and writes ``law``. A family of counts also sets ``discrete = True``. That is all:
    it can then be solved, typed as text, fitted, sampled, plotted and exported.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> from sympy import oo
    >>> class Lomax(sb.Family):
    ...     shape: sb.Positive
    ...
    ...     def law(self, x):
    ...         sf = (1 + x) ** -self.shape
    ...         return sb.DensityPiece((0, oo), self.shape * sf / (1 + x), 1 - sf, sf)
    >>> sb.Problem([Lomax(1), "Lomax(2)"]).error
    3/8
    """

    names: ClassVar[tuple[str, ...]] = ()  # of the parameters, in order
    kinds: ClassVar[dict[str, Annotation]] = {}
    defaults: ClassVar[dict[str, object]] = {}
    synonyms: ClassVar[Synonyms] = {}  # keywords beyond those that every family takes
    __signature__: ClassVar[inspect.Signature]
    _declared_by: ClassVar[type["Family"]]  # itself, or the parent whose ``law`` it keeps
    _scale_powers: ClassVar[tuple[int, ...]] = ()  # in c*X, each parameter is c**power times more
    _is_users_own: ClassVar[bool] = False  # whether its formulas are checked as they are used
    has_positive_factors = True
    discrete = False

    def law(self, x: Expr) -> DensityPiece | list[DensityPiece]:
        """Declare the density; as a list from left to right, if it has several pieces.

        Parameters
        ----------
        x : sympy.Symbol
            The variable.
        """
        raise InvalidInput(f"{type(self).__name__} declares no density; give it a method law")

    def conditions(self) -> list[sympy.Rel]:
        """Declare inequalities that the parameters must meet, beyond their annotations."""
        return []

    def certain(self) -> dict[Expr, Expr | int]:
        """Declare for a count that where a key is 0, it takes the key's value for certain."""
        return {}

    @classmethod
    def fit(cls, values: VectorLike, **known: object) -> Self:
        """Return the member of the family under which a sample is most likely.

        Parameters
        ----------
        values : array_like
            The sample.
        **known
            Parameters to hold at given values. A ``Count`` must be given.

        Returns
        -------
        Family

        Examples
        --------
        >>> import symbolic_bayes as sb
        >>> sb.Normal.fit([1, 3, 3, 1]), sb.Binomial.fit([1, 2, 6], n=10)
        (Normal(mean=2, sd=1), Binomial(n=10, p=0.3))
        """
        from .parametric.fitting import most_likely

        return most_likely(cls, values, known)

    def __init_subclass__(cls) -> None:
        annotations = inspect.get_annotations(cls, eval_str=True)
        own = {name: kind for name, kind in annotations.items() if kind in KINDS}
        if taken := own.keys() & {"values", *dir(Family)}:
            raise InvalidInput(
                f"every family has a member {min(taken)}; call that parameter something else"
            )
        cls.kinds = cls.kinds | own
        cls.defaults = cls.defaults | {name: vars(cls)[name] for name in own if name in vars(cls)}
        cls.names = tuple(cls.kinds)
        for index, name in enumerate(cls.names):
            setattr(cls, name, _parameter(index, name))
        either, required = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
        cls.__signature__ = inspect.Signature(
            [inspect.Parameter(n, either, default=cls.defaults.get(n, required)) for n in cls.names]
        )
        if "law" in vars(cls):  # a parent's formulas do not hold for another density
            cls._declared_by = cls
            cls._is_users_own = not cls.__module__.startswith(f"{__package__}.")
            cls.has_positive_factors = not cls._is_users_own  # (x - 1)**2 may be on 0 < x < 1
            for hook in ("_inverse_cdf", "_within_family", "_scale_powers"):
                setattr(cls, hook, vars(cls).get(hook, getattr(Family, hook)))
        if cls.law is not Family.law:
            register(cls)
        if BY_NAME.get(cls.__name__) is cls:
            FAMILIES[cls.__name__] = cls

    def __init__(self, *arguments: object, **keywords: object) -> None:
        family = type(self)
        if keywords or len(arguments) != len(self.names):
            signature = family.__signature__
            arguments = in_order(arguments, keywords, signature, self.synonyms, family.__name__)
        compiled = self._compiled()
        values = tuple(map(to_value, arguments, compiled.labels))
        self.values: tuple[Value, ...] = values
        for condition, margin, is_strict in compiled.checks:
            value = margin(values)
            if type(value) is Quantity and symbols_in(value):
                broken = to_expr(value).is_nonpositive if is_strict else to_expr(value).is_negative
            else:
                broken = sign(value) < int(is_strict)
            if broken:
                raise InvalidInput(f"{family.__name__} needs {condition}, but got {self}")
        for index in compiled.counts:
            if to_expr(values[index]).is_integer is False:
                raise InvalidInput(
                    f"{family.__name__} needs a whole {self.names[index]}, but got {self}"
                )

    @classmethod
    @cache
    def _compiled(cls) -> CompiledFamily:
        return compile_family(cls)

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

    @cached_property
    def _key(self) -> tuple[object, ...]:
        """The parameters, with each fraction as its two integers, which hash quickly."""
        settled = (from_expr(to_expr(v)) if isinstance(v, Quantity) else v for v in self.values)
        return tuple((int(v.p), int(v.q)) if isinstance(v, fmpq) else to_expr(v) for v in settled)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self.parameters

    @property
    def parameters(self) -> tuple[Expr, ...]:
        """The exact parameters, in order."""
        return tuple(map(to_expr, self.values))

    @property
    def free_symbols(self) -> set[Symbol]:
        if Quantity not in map(type, self.values):
            return set()
        return set().union(*map(symbols_in, self.values))

    def substituted(self, values: Mapping[Symbol, Expr]) -> "Family":
        return type(self)(*(substitute(parameter, values) for parameter in self.parameters))

    def _filled(self, expr: Expr, x: Expr = X) -> Expr:
        return substitute(expr, dict(zip(self._compiled().symbols, (x, *self.parameters))))

    def typical_value(self) -> float:
        return float(rough_ball(self.terms[0].kernel.breakpoints()[0]))

    def constraints(self) -> list[Constraint]:
        # A count at an end of its range is certain, and is reached as a limit of the general case.
        sides = (
            Constraint(to_expr(margin(self.values)), not (is_strict or self.discrete))
            for _, margin, is_strict in self._compiled().checks
        )
        return [*domain_of(*self.parameters), *(side for side in sides if side.expr.free_symbols)]

    @property
    def support(self) -> sympy.Set:
        if (only := self._certain_value()) is not None:
            return sympy.FiniteSet(to_expr(only))
        span = integers if self.discrete else sympy.Interval
        ends = (piece.law.support for piece in self._compiled().pieces)
        return sympy.Union(*(span(self._filled(S(a)), self._filled(S(b))) for a, b in ends))

    def _moved(self, scale: Expr, shift: Expr) -> Univariate:
        return self._within_family(scale, shift) or super()._moved(scale, shift)

    def _within_family(self, scale: Expr, shift: Expr) -> "Family | None":
        """Return the class of scale*X + shift, if it is a member of a family too."""
        if not (self._scale_powers and scale.is_positive and shift == 0):
            return None
        pairs = zip(self.parameters, self._scale_powers)
        return self._declared_by(*(parameter * scale**power for parameter, power in pairs))

    def density(self, *point: Expr) -> Expr:
        (x,) = exact_coordinates(point)
        if (only := self._certain_value()) is not None:
            return sympy.Piecewise((1, sympy.Eq(x, to_expr(only))), (0, True))
        branches = []
        for piece in self._compiled().pieces:
            low, high = (self._filled(S(end)) for end in piece.law.support)
            inside = sympy.And(between(x, low, high), low != high)
            if inside is not S.false:
                branches.append((self._filled(piece.law.density, x), inside))
        if branches and branches[0][1] is S.true:
            return branches[0][0]
        return piecewise([*branches, (S.Zero, True)])

    def _certain_value(self) -> Value | None:
        for test, value in self._compiled().certain:
            if not symbols_in(gap := test(self.values)) and not sign(gap):
                return value(self.values)
        return None

    def _terms(self) -> list[Term]:
        if self.discrete and (only := self._certain_value()) is not None:
            return [Term(ONE, point_kernel(only))]
        pieces = self._compiled().pieces
        terms = self._terms_of(pieces)
        if self._is_users_own and not self.free_symbols:
            from .parametric.checks import check_declaration

            has_tails = all(piece.tails for piece in pieces)
            check_declaration(self, terms, self.discrete, has_tails)
        return terms

    def _terms_of(self, pieces: list[CompiledPiece]) -> list[Term]:
        if len(pieces) == 1:
            return [Term(ONE, pieces[0].kernel(self.values, True, True))]
        pieces = [
            piece for piece in pieces if less(piece.low(self.values), piece.high(self.values))
        ]
        return [
            Term(ONE, piece.kernel(self.values, piece is pieces[0], piece is pieces[-1]))
            for piece in pieces
        ]


def _parameter(index: int, name: str) -> property:
    return property(lambda law: to_expr(law.values[index]), doc=f"The exact parameter {name}.")


def point_kernel(point: Value) -> ExpTerm:
    """Return the discrete kernel that is 1 at one integer."""
    return opaque_kernel(S.One, point, point + 1, lambda *_: ONE, lambda: [point])

"""Turn a family's one declaration into kernels. The SymPy work is done once a family, not once a class."""

import inspect
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Annotated, Any, ClassVar, NamedTuple, dataclass_transform

import sympy
from sympy import Expr, S, Symbol

from ..certified import precision
from ..crossings.factoring import factorise
from ..crossings.formulas import POWERS, REWRITES, exponent_of, rewritten
from ..crossings.terms import Exponent, Kernel, Term, X
from ..errors import InvalidInput
from ..symbolic.forms import piecewise, substitute
from ..symbolic.nodes import as_decimal
from ..symbolic.quantities import (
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
    to_value,
    value_function,
)
from .distribution import Distribution, domain_of
from .tails import Function, Tails, area

Real = Annotated[Any, "real"]
Positive = Annotated[Any, "positive"]
Count = Annotated[Any, "positive", "integer"]


class Law(NamedTuple):
    """A density on one interval, with P(X < x) and P(X >= x), and a point near its median."""

    support: tuple[Any, Any]
    density: Expr
    below: Expr | None
    above: Expr | None
    centre: Any


@dataclass_transform(frozen_default=True)
class Family(Distribution):
    """A subclass annotates its parameters in order, and writes ``law`` in terms of them."""

    names: ClassVar[tuple[str, ...]] = ()
    values: tuple[Value, ...]
    has_positive_factors = True

    def law(self, x: Expr) -> Law | list[Law]:
        """Declare the density; a list if it has several pieces."""
        raise NotImplementedError

    def conditions(self) -> list[Any]:
        """Declare inequalities that the parameters must meet, beyond their annotations."""
        return []

    def certain(self) -> dict[Expr, Expr]:
        """Declare that where a key is 0, the class takes the key's value for certain."""
        return {}

    def __init_subclass__(cls) -> None:
        cls.names = tuple(inspect.get_annotations(cls))
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        cls.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in cls.names])  # type: ignore[attr-defined]
        for place, name in enumerate(cls.names):
            setattr(cls, name, property(lambda self, place=place: to_expr(self.values[place])))  # type: ignore[misc]

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        family = type(self)
        if keywords or len(arguments) != len(self.names):
            try:
                arguments = inspect.signature(family).bind(*arguments, **keywords).args
            except TypeError as error:
                raise InvalidInput(f"write {family.__name__}({', '.join(self.names)}): {error}") from None
        compiled = _compile(family)
        self.values = values = tuple(map(to_value, arguments, compiled.labels))
        for condition, function, least in compiled.checks:
            value = function(values)
            if symbols_in(value):
                broken = to_expr(value).is_nonpositive if least else to_expr(value).is_negative
            else:
                broken = sign(value) < least
            if broken:
                raise InvalidInput(f"{family.__name__} needs {condition}, but got {self}")
        for place in compiled.counts:
            if to_expr(values[place]).is_integer is False:
                raise InvalidInput(f"{family.__name__} needs a whole {self.names[place]}, but got {self}")

    def __repr__(self) -> str:
        shown = (as_decimal(value) if value.is_Rational else value for value in self.parameters)
        pairs = (f"{name}={sympy.sstr(value, full_prec=False)}" for name, value in zip(self.names, shown))
        return f"{type(self).__name__}({', '.join(pairs)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and (type(self), self.parameters) == (type(other), other.parameters)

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
        return set().union(*map(symbols_in, self.values)) if Quantity in map(type, self.values) else set()

    def subs(self, values: Mapping[Symbol, Expr]) -> "Family":
        return type(self)(*(substitute(parameter, values) for parameter in self.parameters))

    def _filled(self, expr: Any, x: Expr = X) -> Any:
        return substitute(expr, dict(zip(_compile(type(self)).symbols, (x, *self.parameters))))

    def whereabouts(self) -> float:
        return float(rough_ball(self.terms[0].kernel.landmarks()[0]))

    def constraints(self) -> list[tuple[Expr, bool]]:
        checks = _compile(type(self)).checks
        sides = ((to_expr(side(self.values)), not (least or self.discrete)) for _, side, least in checks)
        return [*domain_of(*self.parameters), *(pair for pair in sides if pair[0].free_symbols)]

    def density(self, x: Expr) -> Expr:
        if (only := self._certain_value()) is not None:
            return sympy.Piecewise((1, sympy.Eq(x, to_expr(only))), (0, True))
        branches = []
        for piece in _compile(type(self)).pieces:
            low, high = (self._filled(S(end)) for end in piece.law.support)
            inside = sympy.And(low.is_infinite or x >= low, high.is_infinite or x <= high, low != high)
            if inside is not S.false:
                branches.append((self._filled(piece.law.density, x), inside))
        return (
            branches[0][0]
            if branches and branches[0][1] is S.true
            else piecewise([*branches, (S.Zero, True)])
        )

    def _certain_value(self) -> Value | None:
        for test, value in _compile(type(self)).certain:
            if not symbols_in(gap := test(self.values)) and not sign(gap):
                return value(self.values)
        return None

    def _terms(self) -> list[Term]:
        if self.discrete and (only := self._certain_value()) is not None:
            return [Term(ONE, point_kernel(only))]
        pieces = _compile(type(self)).pieces
        if len(pieces) == 1:
            return [Term(ONE, pieces[0].kernel(self, True, True))]
        pieces = [piece for piece in pieces if less(piece.low(self.values), piece.high(self.values))]
        return [Term(ONE, piece.kernel(self, piece is pieces[0], piece is pieces[-1])) for piece in pieces]


def point_kernel(point: Value) -> Kernel:
    """Return the discrete kernel that is 1 at one integer."""
    flat = Exponent([ZERO], {})
    return Kernel(ONE, ONE, flat, S.One, point, point + 1, lambda: S.One, lambda *_: ONE, lambda: [point])


class _Piece:
    """One ``Law``, compiled to functions of the parameters' values."""

    def __init__(self, law: Law, parameters: Sequence[Symbol], discrete: bool) -> None:
        def function(expr: Any) -> Function:
            return value_function(S(expr), parameters)

        low, high = law.support
        self.law, self.low, self.high = law, function(low), function(high + int(discrete))
        constant, features, factor = factorise(
            rewritten(law.density, REWRITES), lambda base: -1 if base.subs(X, high) == 0 else 1
        )
        assert factor == 1
        constant = sympy.powsimp(constant, combine="exp")
        rational = [
            part
            for part in sympy.Mul.make_args(constant)
            if part.is_Rational or (part.free_symbols and part.is_rational_function())
        ]
        self.scale, self.norm = function(sympy.Mul(*rational)), function(constant / sympy.Mul(*rational))
        degree = max(POWERS.get(feature, 0) for feature in (S.One, *features))
        self.polynomial = [function(features.get(X**k, 0)) for k in range(degree + 1)]
        self.features = {feature: function(c) for feature, c in features.items() if feature not in POWERS}
        self.fixed = not any(feature.has(*parameters) for feature in self.features)
        self.parameters = parameters
        tails = (law.below, law.above, law.centre)
        self.below, self.above, self.centre = (value_function(S(e or 0), (X, *parameters)) for e in tails)

    def kernel(self, family: Family, first: bool, last: bool) -> Kernel:
        values = family.values
        polynomial = [coefficient(values) for coefficient in self.polynomial]
        features = {feature: coefficient(values) for feature, coefficient in self.features.items()}
        exponent = Exponent(polynomial, features)
        if not self.fixed:
            exponent = self._with_values(exponent, family)
        low, high = self.low(values), self.high(values)
        shown = partial(self._shown, values)  # not the family's method, which would make a reference cycle
        kernel = Kernel(self.scale(values), self.norm(values), exponent, S.One, low, high, shown)
        kernel.landmarks = partial(self._landmarks, values)
        ends = low if first else None, high if last else None
        tails = Tails(self.below, self.above, ONE, self.centre, values, *ends)
        kernel.mass = tails.mass if self.law.below else partial(_without_tails, kernel)
        return kernel

    def _shown(self, values: Sequence[Value]) -> Expr:
        return substitute(self.law.density, dict(zip(self.parameters, map(to_expr, values))))

    def _landmarks(self, values: Sequence[Value]) -> list[Value]:
        return [self.centre((ZERO, *values))]

    def _with_values(self, exponent: Exponent, family: Family) -> Exponent:
        """Put the parameters into the features, which may turn one into a plain power of x."""
        known = dict(zip(self.parameters, family.parameters))
        features = {X**k: coefficient for k, coefficient in enumerate(exponent.polynomial)}
        for template, coefficient in exponent.features.items():
            if isinstance(template, sympy.log) and (inner := template.args[0].xreplace(known)).is_Add:
                feature = sympy.log(inner, evaluate=False)  # SymPy takes 2 ms to find nothing to do
            else:
                feature = template.xreplace(known)
            features[feature] = features.get(feature, ZERO) + coefficient
        return exponent_of(features)


def _without_tails(kernel: Kernel, low: Value, high: Value) -> Value:
    return ONE if low is kernel.low and high is kernel.high else area(kernel, low, high)


class _Compiled(NamedTuple):
    symbols: tuple[Symbol, ...]  # X, then the parameters
    labels: list[str]
    checks: list[
        tuple[Any, Function, int]
    ]  # a condition, its larger side less its smaller, and the least sign
    counts: list[int]
    certain: list[tuple[Function, Function]]
    pieces: list[_Piece]


@cache
def _compile(family: type[Family]) -> _Compiled:
    kinds = {name: note.__metadata__ for name, note in inspect.get_annotations(family).items()}
    free = [Symbol(name, real=True) for name in kinds]
    parameters = [sympy.Dummy(name, **{kind[0]: True}) for name, kind in kinds.items()]

    def prototype(symbols: Sequence[Symbol]) -> Family:
        instance = object.__new__(family)
        instance.values = tuple(map(from_expr, symbols))
        return instance

    with precision(BASE_BITS):
        conditions = [symbol > 0 for symbol, kind in zip(free, kinds.values()) if "positive" in kind]
        conditions += prototype(free).conditions()
        laws = prototype(parameters).law(X)
        return _Compiled(
            (X, *parameters),
            [f"the {name} of {family.__name__}" for name in kinds],
            [(c, value_function(c.gts - c.lts, free), int("=" not in c.rel_op)) for c in conditions],
            [place for place, kind in enumerate(kinds.values()) if "integer" in kind],
            [
                (value_function(k, free), value_function(S(v), free))
                for k, v in prototype(free).certain().items()
            ],
            [
                _Piece(law, parameters, family.discrete)
                for law in (laws if isinstance(laws, list) else [laws])
            ],
        )

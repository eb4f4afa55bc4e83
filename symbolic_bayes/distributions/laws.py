"""Turn a declared law into kernels. The SymPy work is done once a family, not once a class."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import itemgetter
from typing import Any, NamedTuple

import sympy
from sympy import Expr, S, Symbol

from .._exact.compiling import value_function
from .._exact.forms import substitute, unevaluated
from .._exact.quantities import ONE, ZERO, Operation, Value, apply, symbols_in, to_ball, to_expr
from .._numerics import arb, fmpq
from .._roots.factoring import factorise
from .._roots.formulas import REWRITES, exponent_of, rewritten
from .._roots.polynomials import POWERS
from .._roots.terms import Exponent, Kernel, X
from .tails import Function, Tails, area


class DensityPiece(NamedTuple):
    """A density on one interval, with P(X < x) and P(X >= x), and a point near its median.

    Without those two, masses are written as integrals. ``series(low, high, *parameters)`` may enclose them.
    """

    support: tuple[Any, Any]
    density: Expr
    below: Expr | None
    above: Expr | None
    centre: Any
    series: Callable[..., arb | None] | None = None


class Piece:
    """One ``DensityPiece``, compiled to functions of the parameters' values."""

    def __init__(self, law: DensityPiece, parameters: Sequence[Symbol], discrete: bool) -> None:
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
        self.scale, self.norm = (
            function(sympy.Mul(*rational)),
            function(constant / sympy.Mul(*rational)),
        )
        degree = max(POWERS.get(feature, 0) for feature in (S.One, *features))
        self.polynomial = [function(features.get(X**k, 0)) for k in range(degree + 1)]
        self.features = {
            feature: function(c) for feature, c in features.items() if feature not in POWERS
        }
        self.templates = {f: _Template(f, parameters) for f in self.features if f.has(*parameters)}
        self.parameters = parameters
        tails = (law.below, law.above, law.centre)
        self.below, self.above, self.centre = (
            value_function(S(e or 0), (X, *parameters)) for e in tails
        )

    def kernel(self, values: Sequence[Value], first: bool, last: bool) -> Kernel:
        """Return the kernel of one class; ``first`` and ``last`` say where it stands among its pieces."""
        polynomial = [coefficient(values) for coefficient in self.polynomial]
        features = {feature: coefficient(values) for feature, coefficient in self.features.items()}
        exponent = Exponent(polynomial, features)
        if self.templates:
            exponent = self._with_values(exponent, values)
        low, high = self.low(values), self.high(values)
        shown = partial(
            self._shown, values
        )  # not the family's method, which would make a reference cycle
        kernel = Kernel(self.scale(values), self.norm(values), exponent, S.One, low, high, shown)
        kernel.landmarks = partial(self._landmarks, values)
        ends = low if first else None, high if last else None
        tails = Tails(self.below, self.above, ONE, self.centre, values, *ends)
        kernel.mass = tails.mass if self.law.below else partial(self._without_tails, kernel, values)
        return kernel

    def _without_tails(
        self, kernel: Kernel, values: Sequence[Value], low: Value, high: Value
    ) -> Value:
        if low is kernel.low and high is kernel.high:
            return ONE
        series, integral = self.law.series, cache(partial(area, kernel, low, high))
        if series is None or any(map(symbols_in, (low, high, *values))):
            return integral()

        def ball() -> arb:
            found = series(*map(to_ball, (low, high, *values)))
            return to_ball(integral()) if found is None else found

        return apply(Operation(ball, lambda: to_expr(integral())))

    def _shown(self, values: Sequence[Value]) -> Expr:
        return substitute(self.law.density, dict(zip(self.parameters, map(to_expr, values))))

    def _landmarks(self, values: Sequence[Value]) -> list[Value]:
        return [self.centre((ZERO, *values))]

    def _with_values(self, exponent: Exponent, values: Sequence[Value]) -> Exponent:
        """Put the parameters into the features, which may turn one into a plain power of x."""
        features = dict(zip(POWERS, exponent.polynomial))
        for feature, coefficient in exponent.features.items():
            if feature in self.templates:
                feature = self.templates[feature](values)
            features[feature] = (
                features[feature] + coefficient if feature in features else coefficient
            )
        return exponent_of(features)


class _Template:
    """A feature with parameters in it. Fractions other than 0 and 1 go in without SymPy's evaluation."""

    def __init__(self, feature: Expr, parameters: Sequence[Symbol]) -> None:
        self.feature, self.parameters = feature, parameters
        self.constants: list[Function] = []
        self.build = self._compiled(
            feature.replace(sympy.exp, lambda z: sympy.exp(sympy.expand_mul(z)))
        )

    def _compiled(self, expr: Expr) -> Callable[[list[Expr]], Expr]:
        if not expr.has(*self.parameters):
            return lambda _: expr
        if not expr.has(X):
            self.constants.append(value_function(expr, self.parameters))
            return itemgetter(len(self.constants) - 1)
        arguments = expr.args
        if (expr.is_Add or expr.is_Mul) and not all(argument.has(X) for argument in arguments):
            arguments = expr.as_independent(X, as_Add=expr.is_Add)
        parts = [self._compiled(argument) for argument in arguments]
        return lambda numbers: unevaluated(expr.func, *[part(numbers) for part in parts])

    def __call__(self, values: Sequence[Value]) -> Expr:
        constants = [constant(values) for constant in self.constants]
        if all(
            type(constant) is fmpq and constant != 0 and constant != 1 for constant in constants
        ):
            return self.build(list(map(to_expr, constants)))
        return self.feature.xreplace(dict(zip(self.parameters, map(to_expr, values))))

"""Turn a declared law into kernels. The SymPy work is done once a family, not once a class."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from .._exact.compiling import value_function
from .._exact.forms import substitute, without_floats
from .._exact.internals import unchecked
from .._exact.quantities import ONE, ZERO, Operation, Value, apply, symbols_in, to_expr
from .._numerics import arb, enclose, fmpq
from .._roots.factoring import factorise
from .._roots.formulas import REWRITES, exponent_of, rewritten
from .._roots.polynomials import POWERS
from .._roots.terms import Exponent, Kernel, X
from ..errors import InvalidInput
from .series_mass import SeriesMass
from .tails import Function, Tails, area, breakpoints_between, summed

NOT_SMOOTH = (sympy.Abs, sympy.Piecewise, sympy.Heaviside, sympy.sign, sympy.Max, sympy.Min)


class DensityPiece(NamedTuple):
    """The density of a ``Family`` on one interval, where it is smooth and positive.

    Parameters
    ----------
    support : tuple
        The two ends, which for a count are its least and its greatest value.
    density : sympy.Expr
        The density, or for a count the probability.
    cdf, sf : sympy.Expr, optional
        P(X <= x) and P(X > x). Without them, masses are integrated or summed numerically.
    centre : sympy.Expr, default 0
        A point near the median, on either side of which a different tail is used.
    series : callable, optional
        Where there is no cdf, ``series(low, high, *parameters)`` may enclose a mass in balls.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> from sympy.abc import x
    >>> sb.DensityPiece((0, 1), 2*x, cdf=x**2, sf=1 - x**2).density
    2*x
    """

    support: tuple[Expr | int, Expr | int]
    density: Expr
    cdf: Expr | None = None
    sf: Expr | None = None
    centre: Expr | int = 0
    series: Callable[..., arb | None] | None = None


class CompiledPiece:
    """One ``DensityPiece``, compiled to functions of the parameters' values."""

    def __init__(self, law: DensityPiece, parameters: Sequence[Symbol], discrete: bool) -> None:
        def function(expr: Expr | int) -> Function:
            return value_function(S(expr), parameters)

        low, high = law.support
        law = law._replace(density=without_floats(S(law.density)))
        if any(part.has(X) for part in law.density.atoms(*NOT_SMOOTH)):
            raise InvalidInput(
                f"{law.density} is not smooth; declare a DensityPiece for each side of its corner"
            )
        self.discrete = discrete
        self.law, self.low, self.high = law, function(low), function(high + int(discrete))
        constant, basis_functions, self.factor = factorise(
            rewritten(law.density, REWRITES),
            partial(_sign_between, S(low), S(high)),
        )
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
        degree = max(POWERS.get(basis_function, 0) for basis_function in (S.One, *basis_functions))
        self.polynomial = [function(basis_functions.get(X**k, 0)) for k in range(degree + 1)]
        self.basis_functions = {
            basis_function: function(c)
            for basis_function, c in basis_functions.items()
            if basis_function not in POWERS
        }
        self.templates = {
            f: _Template(f, parameters) for f in self.basis_functions if f.has(*parameters)
        }
        self.parameters = parameters
        self.centre = value_function(S(law.centre), (X, *parameters))
        self.tails = _tails(law, discrete, parameters)

    def kernel(self, values: Sequence[Value], first: bool, last: bool) -> Kernel:
        """Return the kernel of one class; ``first`` and ``last`` place it among the pieces."""
        polynomial = [coefficient(values) for coefficient in self.polynomial]
        basis_functions = {
            basis_function: coefficient(values)
            for basis_function, coefficient in self.basis_functions.items()
        }
        exponent = Exponent(polynomial, basis_functions)
        if self.templates:
            exponent = self._with_values(exponent, values)
        low, high = self.low(values), self.high(values)
        # Not the family's method, which would make a reference cycle.
        shown = partial(self._filled, self.law.density, values)
        factor = self.factor if self.factor is S.One else self._filled(self.factor, values)
        parts = self.scale(values), self.norm(values), exponent, factor, low, high, shown
        breakpoints = partial(self._breakpoints, values)
        mass: Callable[[Value, Value], Value]
        if self.tails:
            start, end = low if first else None, high if last else None
            mass = Tails(*self.tails, ONE, self.centre, values, start, end).mass
        else:
            massless = Kernel(*parts, None, breakpoints)  # a copy, again to make no cycle
            mass = partial(self._without_tails, massless, values, first and last)
        return Kernel(*parts, mass, breakpoints)

    def _without_tails(
        self, kernel: Kernel, values: Sequence[Value], alone: bool, low: Value, high: Value
    ) -> Value:
        if alone and low is kernel.low and high is kernel.high:
            return ONE
        if self.discrete:
            return summed(kernel, low, high)
        series, arguments = self.law.series, (low, high, *values)
        if series is None or any(map(symbols_in, arguments)):
            return area(kernel, low, high)

        def formula(*numbers: Expr) -> Expr:
            points = map(to_expr, breakpoints_between(kernel, low, high))
            return SeriesMass(kernel.shown(), X, *points, series=series, parameters=numbers[2:])

        def ball(*balls: arb) -> arb:
            found = series(*balls)
            return enclose(formula(*map(to_expr, arguments))) if found is None else found

        return apply(Operation(ball, formula), *arguments)

    def _filled(self, formula: Expr, values: Sequence[Value]) -> Expr:
        return substitute(formula, dict(zip(self.parameters, map(to_expr, values))))

    def _breakpoints(self, values: Sequence[Value]) -> list[Value]:
        return [self.centre((ZERO, *values))]

    def _with_values(self, exponent: Exponent, values: Sequence[Value]) -> Exponent:
        """Put the parameters into the basis functions, which may turn one into a power of x."""
        basis_functions: dict[Expr, Value] = {}
        for basis_function, coefficient in exponent.basis_functions.items():
            if template := self.templates.get(basis_function):
                basis_function = template(values)
            known = basis_functions.get(basis_function)
            basis_functions[basis_function] = coefficient if known is None else known + coefficient
        if POWERS.keys().isdisjoint(basis_functions):
            return Exponent(exponent.polynomial, basis_functions)
        for power, coefficient in zip(POWERS, exponent.polynomial):
            basis_functions[power] = basis_functions.get(power, ZERO) + coefficient
        return exponent_of(basis_functions)


def _sign_between(low: Expr, high: Expr, base: Expr) -> int:
    """Return the sign on an interval of a base of the density, whose leading term is positive."""
    if low.is_infinite:
        inside = S.Zero if high.is_infinite else high - 1
    else:
        inside = low + 1 if high.is_infinite else (low + high) / 2
    value = base.xreplace({X: inside})
    if value.is_positive or value.is_negative:
        return 1 if value.is_positive else -1
    return -1 if base.subs(X, high) == 0 else 1


def _tails(
    law: DensityPiece, discrete: bool, parameters: Sequence[Symbol]
) -> tuple[Function, Function] | None:
    """Compile P(X < x) and P(X >= x), if either tail is declared."""
    if law.cdf is None and law.sf is None:
        return None
    cdf = 1 - S(law.sf) if law.cdf is None else law.cdf
    sf = 1 - cdf if law.sf is None else law.sf
    step = {X: X - 1} if discrete else {}
    below, above = (
        value_function(without_floats(S(tail)).xreplace(step), (X, *parameters))
        for tail in (cdf, sf)
    )
    return below, above


def _plain_node(head: type[Expr], arguments: list[Expr]) -> Expr:
    """Return a sum, a product or a power as it stands. SymPy's own checks take far longer."""
    node = unchecked(head, *arguments)
    node.is_commutative = True
    return node


class _Template:
    """A basis function with parameters. Fractions but 0 and 1 go in without SymPy's evaluation."""

    def __init__(self, basis_function: Expr, parameters: Sequence[Symbol]) -> None:
        self.basis_function, self.parameters = basis_function, parameters
        self.constants: list[Function] = []
        self.build = self._compiled(
            basis_function.replace(sympy.exp, lambda z: sympy.exp(sympy.expand_mul(z)))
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
        head = expr.func
        if expr.is_Function:
            return lambda numbers: unchecked(head, *[part(numbers) for part in parts])
        return lambda numbers: _plain_node(head, [part(numbers) for part in parts])

    def __call__(self, values: Sequence[Value]) -> Expr:
        constants = [constant(values) for constant in self.constants]
        if all(
            type(constant) is fmpq and constant != 0 and constant != 1 for constant in constants
        ):
            return self.build(list(map(to_expr, constants)))
        return self.basis_function.xreplace(dict(zip(self.parameters, map(to_expr, values))))

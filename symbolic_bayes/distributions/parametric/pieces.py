"""Turn a declared law into kernels. The SymPy work is done once a family, not once a class."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from ..._exact.compiling import value_function
from ..._exact.forms import substitute, without_floats
from ..._exact.internals import unchecked
from ..._exact.quantities import (
    ONE,
    ZERO,
    Operation,
    Value,
    apply,
    from_expr,
    sign,
    symbols_in,
    to_expr,
)
from ..._numerics import arb, enclose, fmpq
from ..._roots.factoring import REWRITES, exponent_of, factorise, rewritten
from ..._roots.polynomials import POWERS
from ..._roots.tables import Span
from ..._roots.terms import Exponent, ExpTerm, X
from ...errors import InvalidInput
from ..evaluation.series_mass import SeriesMass
from ..evaluation.tails import Function, Tails, area, breakpoints_between, summed

Builder = Callable[[list[Expr]], Expr]  # of a formula, from the numbers in it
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

    def __init__(
        self, law: DensityPiece, parameters: Sequence[Symbol], discrete: bool, is_users_own: bool
    ) -> None:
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
        self.has_open_signs = False  # whether the parameters' values decide the sign of a base

        def side(base: Expr) -> int:
            if is_users_own and not _has_one_sign(S(low), S(high), base):
                self.has_open_signs = True
                return 0
            return _sign_between(S(low), S(high), base)

        constant, basis_functions, self.factor = factorise(rewritten(law.density, REWRITES), side)
        constant = sympy.powsimp(constant, combine="exp")
        rational = [
            part
            for part in sympy.Mul.make_args(constant)
            if part.is_Rational or (part.free_symbols and part.is_rational_function())
        ]
        self.scale = function(sympy.Mul(*rational))
        self.norm = function(constant / sympy.Mul(*rational))
        degree = max(POWERS.get(basis_function, 0) for basis_function in (S.One, *basis_functions))
        self.polynomial = [function(basis_functions.get(X**k, 0)) for k in range(degree + 1)]
        self.basis_functions = [
            (_Template(basis_function, parameters), function(c))
            for basis_function, c in basis_functions.items()
            if basis_function not in POWERS
        ]
        self.parameters = parameters
        self.centre = value_function(S(law.centre), (X, *parameters))
        self.tails = _tails(law, discrete, parameters)

    def kernel(self, values: Sequence[Value], first: bool, last: bool) -> ExpTerm:
        """Return the kernel of one class; ``first`` and ``last`` place it among the pieces."""
        low, high = self.low(values), self.high(values)
        # Not the family's methods, which would make a reference cycle.
        shown = partial(self._filled, self.law.density, values)
        breakpoints = partial(self._breakpoints, values)
        mass: Callable[[Value, Value], Value]
        if self.tails:
            start, end = low if first else None, high if last else None
            mass = Tails(*self.tails, ONE, self.centre, values, start, end).mass
        else:
            mass = partial(self._without_tails, values, (low, high) if first and last else None)
        if self.has_open_signs:
            scale, exponent, factor = self._taken_apart(values)
            return ExpTerm(scale, ONE, exponent, factor, low, high, shown, mass, breakpoints)
        factor = self.factor if self.factor is S.One else self._filled(self.factor, values)
        scale, norm, exponent = self.scale(values), self.norm(values), self._exponent(values)
        return ExpTerm(scale, norm, exponent, factor, low, high, shown, mass, breakpoints)

    def _taken_apart(self, values: Sequence[Value]) -> tuple[Value, Exponent, Expr]:
        """Return the scale, the exponent and the factor of one class, from its own signs."""
        from ..._roots.formulas import constant_sign

        low, high = (self._filled(S(end), values) for end in self.law.support)

        def side(base: Expr) -> int:
            if base.is_polynomial(X):
                return constant_sign(base, from_expr(low), from_expr(high)) or 0
            value = base.xreplace({X: _inside(low, high)})
            return sign(from_expr(value)) if value.is_number else _sign_between(low, high, base)

        density = rewritten(self._filled(self.law.density, values), REWRITES)
        constant, multiples, factor = factorise(density, side)
        if factor != 1 and sign(from_expr(constant)) < 0:
            constant, factor = -constant, -factor
        exponent = exponent_of({own: from_expr(c) for own, c in multiples.items() if c != 0})
        return from_expr(constant), exponent, factor

    def _exponent(self, values: Sequence[Value]) -> Exponent:
        polynomial = []
        for coefficient in self.polynomial:
            polynomial.append(coefficient(values))
        found: dict[Expr, Value] = {}
        for template, coefficient in self.basis_functions:
            function = template.filled(values) if template.constants else template.expr
            known = found.get(function)
            found[function] = coefficient(values) if known is None else known + coefficient(values)
        if POWERS.keys().isdisjoint(found):
            return Exponent(polynomial, found)
        for power, own in zip(POWERS, polynomial):  # a parameter has made a whole power of x
            found[power] = found.get(power, ZERO) + own
        return exponent_of(found)

    def _without_tails(
        self, values: Sequence[Value], support: Span | None, low: Value, high: Value
    ) -> Value:
        """Return a mass by the declared series, or else by quadrature or summation."""
        if support and low is support[0] and high is support[1]:
            return ONE
        series, arguments = self.law.series, (low, high, *values)
        if self.discrete or series is None or any(map(symbols_in, arguments)):
            kernel = self.kernel(values, False, False)
            return (summed if self.discrete else area)(kernel, low, high)

        def formula(*numbers: Expr) -> Expr:
            kernel = self.kernel(values, False, False)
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


def _inside(low: Expr, high: Expr) -> Expr:
    """Return a point between two ends."""
    if low.is_infinite:
        return S.Zero if high.is_infinite else high - 1
    return low + 1 if high.is_infinite else (low + high) / 2


def _has_one_sign(low: Expr, high: Expr, base: Expr) -> bool:
    """Whether ``_sign_between`` is right for every value of the parameters."""
    if base.is_positive:
        return True
    if not base.is_polynomial(X):
        value = base.xreplace({X: _inside(low, high)})
        may_be_negative = base.is_Add or isinstance(base, sympy.log)
        return bool(not may_be_negative or value.is_positive or value.is_negative)
    if base.diff(X) != 1:
        return False
    if _sign_between(low, high, base) > 0:
        return bool(base.xreplace({X: low}).is_nonnegative)
    return bool(base.xreplace({X: high}).is_nonpositive)


def _sign_between(low: Expr, high: Expr, base: Expr) -> int:
    """Return the sign on an interval of a base of the density, whose leading term is positive."""
    value = base.xreplace({X: _inside(low, high)})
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


def _plain_node(head: type[Expr], parts: Sequence[Builder], numbers: list[Expr]) -> Expr:
    """Return a node as it stands. SymPy's own checks take far longer."""
    node = unchecked(head, *[part(numbers) for part in parts])
    if not node.is_Function:
        node.is_commutative = True
    return node


class _Template:
    """A basis function with parameters. Fractions but 0 and 1 go in without SymPy's evaluation."""

    def __init__(self, basis_function: Expr, parameters: Sequence[Symbol]) -> None:
        self.expr, self.parameters = basis_function, parameters
        self.constants: list[Function] = []
        self._standard_forms: dict[tuple[tuple[Symbol, Expr], ...], _Template] = {}
        self.build = self._compiled(
            basis_function.replace(sympy.exp, lambda z: sympy.exp(sympy.expand_mul(z)))
        )

    def _compiled(self, expr: Expr) -> Builder:
        if not expr.has(*self.parameters):
            return lambda _: expr
        if not expr.has(X):
            self.constants.append(value_function(expr, self.parameters))
            return itemgetter(len(self.constants) - 1)
        arguments = expr.args
        if (expr.is_Add or expr.is_Mul) and not all(argument.has(X) for argument in arguments):
            arguments = expr.as_independent(X, as_Add=expr.is_Add)
        parts = [self._compiled(argument) for argument in arguments]
        return partial(_plain_node, expr.func, parts)

    def filled(self, values: Sequence[Value]) -> Expr:
        """Return the basis function of one class."""
        numbers = []
        for function in self.constants:
            constant = function(values)
            if type(constant) is not fmpq or not constant or constant == ONE:
                return self._evaluated(values)
            numbers.append(to_expr(constant))
        return self.build(numbers)

    def _evaluated(self, values: Sequence[Value]) -> Expr:
        """Let SymPy put the values in: only once for a 0 or a 1, as in a standard form."""
        given = dict(zip(self.parameters, map(to_expr, values)))
        standard = tuple((p, v) for p, v in given.items() if v in (0, 1) and self.expr.has(p))
        if not standard:
            return self.expr.xreplace(given)
        if standard not in self._standard_forms:
            simpler = self.expr.xreplace(dict(standard))
            self._standard_forms[standard] = _Template(simpler, self.parameters)
        return self._standard_forms[standard].filled(values)

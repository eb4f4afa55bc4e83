"""The Chernoff and Bhattacharyya bounds on the line: integrals of (q0 f0)**s * (q1 f1)**(1 - s)."""

import contextlib
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import zip_longest
from typing import Any

import sympy
from sympy import Expr, S

from .._exact.cases.merging import as_piecewise, polished
from .._exact.cases.splitting import Scope, split_spec
from .._exact.forms import build, exponential, power, substitute
from .._exact.guards import Guarded
from .._exact.nodes import Constant, NumericIntegral, Root
from .._exact.quantities import (
    HALF,
    ONE,
    ZERO,
    Value,
    from_expr,
    no_closed_form,
    sign,
    symbols_in,
    to_ball,
    to_double,
    to_expr,
)
from .._exact.tidying import tidy
from .._exact.zero import is_zero
from .._numerics import arb, ball_function, current_bits, enclose, precision
from .._numerics.quadrature import Diverges, integrate
from .._roots.terms import Exponent, Kernel, Term, X, is_plain, shown
from .._solvers.spec import ProblemSpec
from ..distributions.distribution import mass_of
from ..distributions.tails import landmarks_between
from ..distributions.typed import with_masses
from ..errors import InvalidInput, NoClosedForm, Undecided
from .areas import values_with_mass
from .closed_forms import signs_at
from .costs import without_loss
from .inverses import invert
from .levels import common_cells

EXPONENT = sympy.Dummy("s", positive=True)
MAX_FORMULA_CELLS = 40
UNDEFINED = S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity


def bound(spec: ProblemSpec, least: bool) -> Expr:
    """Return the integral at its least over s, or else at s = 1/2, plus the risk that no rule avoids."""

    def job(special: ProblemSpec, scope: Scope) -> Expr:
        floor, special = without_loss(special)
        try:
            return scope.restored(
                floor + _joined(_least(special) if least else _formula(special, HALF))
            )
        except Diverges:  # the integral is at most 1, so no values reach this case
            raise InvalidInput("no values of the symbols make both classes densities") from None

    if spec.free_symbols:
        return as_piecewise(split_spec(spec, job))
    floor, spec = without_loss(spec)
    if not all(map(sign, spec.priors)):
        return floor
    with contextlib.suppress(NoClosedForm):
        return floor + (_least(spec) if least else _formula(spec, HALF))
    return floor + Bound(spec, least)


def _joined(formula: Expr) -> Expr:
    """Shorten a product in symbols, with its exponentials as one."""
    formula = formula.replace(sympy.Pow, lambda base, exponent: tidy(base) ** exponent)
    return polished(sympy.powsimp(formula, combine="exp"))


def _least(spec: ProblemSpec) -> Expr:
    """The logarithm of the integral is convex in s, so its slope has one root at most."""
    formula = _in_exponent(spec)
    if _is_least_at_half(formula):
        return _formula(spec, HALF)
    slope = sympy.Add(*(factor.diff(EXPONENT) / factor for factor in sympy.Mul.make_args(formula)))
    slopes = [substitute(slope, {EXPONENT: end}) for end in (S.Zero, S.One)]
    best = None if formula.is_Add else invert(slope, S.Zero, EXPONENT)
    if (best is None and spec.free_symbols) or sympy.Tuple(*slopes).has(*UNDEFINED):
        raise no_closed_form(spec.free_symbols, "the best exponent has no closed form")
    for end, side in enumerate((1, -1)):
        if sign(side * from_expr(slopes[end])) >= 0:
            return substitute(formula, {EXPONENT: S(end)})
    if best is None:
        return substitute(formula, {EXPONENT: Root(slope, EXPONENT, S.Zero, S.One)})
    pairs = [factor.as_base_exp() for factor in sympy.Mul.make_args(formula)]
    rest = sympy.Mul(*(base**count for base, count in pairs if not count.has(EXPONENT)))
    argument = sympy.Add(*(count * sympy.log(base) for base, count in pairs if count.has(EXPONENT)))
    rest, argument = (substitute(part, {EXPONENT: best}) for part in (rest, argument))
    return rest * exponential(sympy.expand(argument, log=False))


def _in_exponent(spec: ProblemSpec) -> Expr:
    """Return the integral as one formula in s. Its signs are linear in s, so two values settle them."""
    formulas = []
    for sample in (sympy.Rational(1, 1000003), sympy.Rational(1000002, 1000003)):
        with signs_at(EXPONENT, sample):
            formulas.append(_formula(spec, from_expr(EXPONENT)))
    if formulas[0] != formulas[1] or formulas[0].diff(EXPONENT).has(sympy.Integral):
        raise no_closed_form(spec.free_symbols, "this bound has no one formula")
    return formulas[0]


def _is_least_at_half(formula: Expr) -> bool:
    slope = substitute(formula.diff(EXPONENT), {EXPONENT: S.Half})
    if slope.has(S.NaN, S.ComplexInfinity):  # 0/0 at s = 1/2, so look for symmetry about it
        slope = formula - formula.xreplace({EXPONENT: 1 - EXPONENT})
    if slope.is_number:
        return is_zero(slope)
    trial = {
        symbol: sympy.Rational(1, 3 + 4 * k)
        for k, symbol in enumerate(sympy.ordered(slope.free_symbols))
    }
    value = enclose(
        substitute(slope, trial)
    )  # one value refutes most, and simplify is slow to fail
    return not (value > 0 or value < 0) and sympy.simplify(slope) == 0


def _formula(spec: ProblemSpec, s: Value) -> Expr:
    cells = [cell for cell in common_cells(spec) if cell[2] and cell[3]]
    failure = no_closed_form(spec.free_symbols, "this bound has no closed form")
    if len(cells) > MAX_FORMULA_CELLS or any(
        len(own) > 1 or not is_plain(own[0]) for cell in cells for own in cell[2:]
    ):
        raise failure
    parts = []
    for low, high, (null,), (other,) in cells:
        kernel = _blend(null, other, s, low, high)
        mass = (
            _sum(kernel)
            if spec.classes[0].discrete
            else to_expr(mass_of([Term(ONE, with_masses(kernel))], low, high))
        )
        if mass is None or mass.has(NumericIntegral):
            raise failure
        first, second = (
            to_expr(q * w * k.scale * k.norm) for q, (w, k) in zip(spec.priors, (null, other))
        )
        if symbols_in(s):
            parts.append(mass * second * power(first / second, to_expr(s)))
        else:
            parts.append(mass * power(first, S.Half) * power(second, S.Half))
    return sympy.Add(*parts) if symbols_in(s) else Guarded(sympy.Add(*parts))


def _blend(null: Term, other: Term, s: Value, low: Value, high: Value) -> Kernel:
    first, second = null.kernel.exponent, other.kernel.exponent

    def mean(a: Value, b: Value) -> Value:
        return from_expr(tidy(to_expr(s * a + (1 - s) * b)))

    polynomial = [
        mean(*pair) for pair in zip_longest(first.polynomial, second.polynomial, fillvalue=ZERO)
    ]
    features = {
        f: mean(first.features.get(f, 0), second.features.get(f, 0))
        for f in first.features | second.features
    }
    exponent = Exponent(polynomial, features)
    return Kernel(ONE, ONE, exponent, S.One, low, high, lambda: exponential(exponent.expr()))


def _sum(kernel: Kernel) -> Expr | None:
    """Add up a geometric, Poisson, binomial or negative binomial kernel over its whole support."""
    if type(kernel.high) is not float and kernel.high - kernel.low == 1:
        return substitute(kernel.shown(), {X: to_expr(kernel.low)})
    constant, slope, *rest = (*map(to_expr, kernel.exponent.polynomial), S.Zero)
    front, z, low, high = (
        exponential(constant),
        exponential(slope),
        to_expr(kernel.low),
        to_expr(kernel.high),
    )
    features = {feature: to_expr(c) for feature, c in kernel.exponent.features.items()}
    if any(rest):
        return None
    if not features:
        return front * (
            z**low / (1 - z) if high.is_infinite else sum(z ** (low + k) for k in range(high - low))
        )
    if low != 0 or features.pop(sympy.loggamma(X + 1), 0) != -1 or len(features) > 1:
        return None
    if features == {sympy.loggamma(high - X): -1} and not high.is_infinite:
        return front * power(1 + z, high - 1) / build(sympy.gamma, high)
    if not high.is_infinite:
        return None
    if not features:
        return front * sympy.exp(z)
    ((feature, count),) = features.items()
    if isinstance(feature, sympy.loggamma) and count == 1 and not (r := feature.args[0] - X).has(X):
        return front * build(sympy.gamma, r) * power(1 - z, -r)
    return None


class Bound(Constant):
    """``Bound(spec, least)``: the integral at its least, or else at s = 1/2, found numerically."""

    __slots__ = ()

    def _ball(self) -> arb:
        return _numerically(*self.parts, current_bits())

    def _shown(self) -> Expr:
        return sympy.Function("Bound")(self.evalf(8))


@lru_cache(maxsize=64)
def _numerically(spec: ProblemSpec, least: bool, bits: int) -> arb:
    if spec.classes[0].discrete:
        with precision(2 * bits):
            pairs = list(values_with_mass(spec))
    else:
        cells = [_prepared(*cell) for cell in common_cells(spec) if all(cell[2:])]

    def integral(s: arb) -> arb:
        def blend(a: arb, b: arb) -> arb:
            return a * (b / a) ** (1 - s) if a > 0 and b > 0 else arb(0, (a + b).rad())

        weight = blend(*map(to_ball, spec.priors))
        if spec.classes[0].discrete:
            return weight * sum(blend(*pair) for pair in pairs)
        return weight * sum(integrate(lambda x: blend(*at(x)), points) for at, points in cells)  # noqa: B023

    return _minimum(integral) if least else integral(arb(0.5))


def _prepared(
    low: Value, high: Value, null: list[Term], other: list[Term]
) -> tuple[Any, list[Any]]:
    """Return both densities as one function, which keeps its values for the next s, and their peaks."""
    f0, f1 = (ball_function(shown(own), [X]) for own in (null, other))
    known: dict[tuple[arb, int], tuple[arb, arb]] = {}

    def at(x: arb) -> tuple[arb, arb]:
        if (key := (x.mid(), current_bits())) not in known:
            known[key] = f0(x), f1(x)
        return known[key]

    marks = {to_double(p): p for _, k in null + other for p in landmarks_between(k, low, high)}
    return at, [partial(to_ball, marks[key]) for key in sorted(marks)]


def _minimum(function: Callable[[arb], arb]) -> arb:
    """Return the least value on [0, 1] of a function with a convex logarithm, by Newton's method."""
    bits = current_bits()
    step, low, high, s = arb(2) ** -(bits // 3), arb(0), arb(1), arb(0.5)
    last = arb(2)
    for _ in range(bits):
        left, middle, right = (function(s + k * step) for k in (-1, 0, 1))
        if not middle > 0:
            return middle
        slope, bend = (right / left).log().mid() / 2, (right * left / middle**2).log().mid()
        low, high = (low, s) if slope > 0 else (s, high)
        move = (-step * slope / bend).mid() if bend > 0 else -slope.sgn()
        if abs(slope * move / step) < arb(2) ** -bits:
            return middle * arb(1, arb(2) ** (2 - bits))
        if high - low < 8 * step:
            return min((function(end) for end in (low, s, high)), key=arb.mid)
        target = (s + move).max(4 * step).min(1 - 4 * step).mid()
        if not (
            low < target < high and abs(target - s) < last
        ):  # Newton creeps away from a singular end
            target = ((low + high) / 2).mid()
        s, last = target, abs(target - s)
    raise Undecided("the best exponent of the Chernoff bound was not found")

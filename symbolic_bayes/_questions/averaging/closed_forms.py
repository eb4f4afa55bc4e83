"""Integrate the terms of an error against a density, in closed form.

The rules for a gamma-like density are the fading averages of Simon and Alouini (2005), and that
for a normal one is the bivariate normal integral of Owen (1956). They run within a case split.
"""

from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul, S, atan, oo, pi

from ..._exact.constants import NumericIntegral
from ..._exact.forms import build, exponential, power, substitute
from ..._exact.owen import OwenT
from ..._exact.quantities import Value, from_expr, to_expr
from ..._exact.special import BetaI, GammaP, GammaQ, Phi, Tail
from ..._exact.tidying import factored, tidy
from ..._roots.formulas import terms_of
from ..._roots.terms import X
from ...distributions.evaluation.tails import mass_of
from ...distributions.formulas.antiderivatives import antiderivative
from ...distributions.formulas.antiderivatives.record import sign_of
from ...distributions.formulas.masses import give_masses
from ...errors import NoClosedForm

MAX_ORDER = 8  # of diversity; past it the finite sum says less than BetaI
POSITIVE = sympy.Dummy("x", positive=True)


def integral(integrand: Expr, low: Expr, high: Expr) -> Expr:
    """Return the integral of a smooth formula in ``X``, or raise ``NoClosedForm``."""
    if high == 0:
        return integral(substitute(integrand, {X: -X}), S.Zero, -low)
    terms = (sympy.sift(Mul.make_args(term), _is_tail, binary=True) for term in _terms(integrand))
    return Add(*(_of_term(Mul(*tails), Mul(*rest), low, high) for tails, rest in terms))


def _is_tail(factor: Expr) -> bool:
    return factor.has(X) and factor.has(Tail)


def _terms(expr: Expr) -> list[Expr]:
    """Multiply out the sums that hold a tail or an exponential; polynomials stay whole."""
    is_open = any(part.has(X) for part in expr.atoms(Tail, sympy.exp))
    if is_open and expr.is_Add:
        return [term for part in expr.args for term in _terms(part)]
    if is_open and expr.is_Pow and expr.base.is_Add and expr.exp in range(2, MAX_ORDER):
        return _terms(sympy.expand_multinomial(expr, deep=False))
    if is_open and expr.is_Mul:
        products = [S.One]
        for factor in expr.args:
            products = [product * term for product in products for term in _terms(factor)]
        return products
    return [expr]


def _of_term(tails: Expr, rest: Expr, low: Expr, high: Expr) -> Expr:
    if (low, high) == (0, oo):
        on_half_line = [substitute(part, {X: POSITIVE}) for part in (tails, rest)]
        if (found := _over_gamma(*on_half_line)) is not None:
            return found
    if tails == 1:
        found = _over_beta(rest, low, high)
        return _mass(rest, low, high) if found is None else found
    if isinstance(tails, Phi):
        found = _over_normal(tails.args[0], rest, low, high)
        return _by_parts(tails.args[0], rest, low, high) if found is None else found
    raise NoClosedForm(f"no rule averages {tails}")


def _logarithm(product: Expr, variable: Expr) -> tuple[Expr, Expr]:
    """Split a product into its constant and the logarithm of the rest, as a sum."""
    constant, varying = product.as_independent(variable, as_Add=False)
    return constant, sympy.expand(sympy.expand_log(sympy.log(varying), force=True), power_exp=False)


def _joined(product: Expr) -> Expr:
    """Join the powers of positive bases, as in t**-m * (1 + 1/t)**-m."""
    product = sympy.powsimp(sympy.expand_power_base(product, force=True), force=True)
    product = product.replace(sympy.Pow, lambda base, exponent: tidy(base) ** exponent)
    return product.replace(sympy.exp, lambda z: sympy.exp(factored(z)))


class _GammaLike(NamedTuple):
    """front * g**(shape - 1) * exp(-rate*g) dg, in g = x**order."""

    front: Expr
    shape: Expr
    rate: Expr
    order: Expr

    def multiple(self, square: Expr) -> Expr | None:
        """Return c, if a formula is c*g."""
        ratio = sympy.powsimp(sympy.factor_terms(square) / POSITIVE**self.order)
        return None if ratio.has(POSITIVE) else ratio


def _as_gamma(density: Expr) -> _GammaLike | None:
    constant, logarithm = _logarithm(density, POSITIVE)
    degree = logarithm.coeff(sympy.log(POSITIVE))
    offset, varying = sympy.expand_mul(logarithm - degree * sympy.log(POSITIVE)).as_independent(
        POSITIVE, as_Add=True
    )
    parts = [term.as_independent(POSITIVE, as_Add=False) for term in Add.make_args(varying)]
    base, order = parts[0][1].as_base_exp()
    if base != POSITIVE or len({part for _, part in parts}) > 1 or (degree + order).has(POSITIVE):
        return None
    rate, shape = -Add(*(factor for factor, _ in parts)), tidy((degree + 1) / order)
    if not all(sign_of(part) > 0 for part in (rate, shape)):
        return None
    front = constant * exponential(offset) * sign_of(order) / order
    return _GammaLike(front, shape, tidy(rate), order)


def _over_gamma(tails: Expr, density: Expr) -> Expr | None:
    bessels, rest = sympy.sift(
        Mul.make_args(density), lambda f: isinstance(f, sympy.besseli), binary=True
    )
    law = _as_gamma(Mul(*rest))
    if law is None:
        return None
    if bessels:
        return _noncentral(law, *bessels[0].args) if len(bessels) == tails == 1 else None
    mean = _mean_of_tails(tails, law)
    if mean is None:
        return None
    return _joined(law.front * build(sympy.gamma, law.shape) * power(law.rate, -law.shape)) * mean


def _noncentral(law: _GammaLike, index: Expr, argument: Expr) -> Expr | None:
    """The Laplace transform of g**(index/2) I(index, c sqrt(g)), and its derivatives."""
    square, extra = law.multiple(argument**2), law.shape - 1 - index / 2
    if square is None or extra not in range(MAX_ORDER):
        return None
    rate = sympy.Dummy(positive=True)
    transform = rate ** (-index - 1) * sympy.exp(square / (4 * rate))
    polynomial = sympy.factor(sympy.powsimp(transform.diff(rate, extra) / transform))
    found = (-1) ** extra * power(square / 4, index / 2) * polynomial * transform
    return _joined(law.front * found.xreplace({rate: law.rate}))


def _mean_of_tails(tails: Expr, law: _GammaLike) -> Expr | None:
    """Return the mean of one or two factors Phi(c sqrt(g)), or of Owen's T(c sqrt(g), a)."""
    if tails == 1:
        return S.One
    powers = [factor.as_base_exp() for factor in Mul.make_args(tails)]
    if not all(isinstance(base, Phi | OwenT) and count in (1, 2) for base, count in powers):
        return None
    factors = [base for base, count in powers for _ in range(count)]
    squares = [law.multiple(factor.args[0] ** 2) for factor in factors]
    if None in squares or len(factors) > 2:
        return None
    ratios = [tidy(square / (2 * law.rate)) for square in squares]  # of signal to noise
    for factor in factors:
        if isinstance(factor, Phi) and sign_of(factor.args[0].xreplace({POSITIVE: S.One})) > 0:
            others = tails / factor
            whole = _mean_of_tails(others, law)
            rest = _mean_of_tails(others * factor.complement(), law)
            return None if whole is None or rest is None else whole - rest
    if isinstance(tails, Phi):
        return _mean_tail(law.shape, ratios[0])
    if law.shape not in range(1, MAX_ORDER + 1):
        return None
    if isinstance(tails, OwenT) and not sympy.Tuple(*tails.args[1:]).has(POSITIVE):
        start, stop = (S.Zero, *tails.args[1:])[-2:]
        return _mean_owen(law.shape, ratios[0], stop) - _mean_owen(law.shape, ratios[0], start)
    return _mean_product(law.shape, ratios) if not tails.has(OwenT) else None


def _mu(ratio: Expr) -> Expr:
    return sympy.sqrt(factored(ratio / (1 + ratio)))


def _mean_tail(shape: Expr, ratio: Expr) -> Expr:
    """The mean of Phi(-sqrt(2*ratio*g)), where g is a gamma of unit scale."""
    if shape == S.Half:
        return atan(1 / sympy.sqrt(ratio)) / pi
    if shape not in range(1, MAX_ORDER + 1):
        return BetaI(shape, S.Half, factored(1 / (1 + ratio))) / 2
    mu = _mu(ratio)
    series = Add(*(sympy.binomial(shape - 1 + k, k) * (1 + mu) ** k / 2**k for k in range(shape)))
    return (1 - mu) ** shape * series / 2**shape


def _mean_owen(shape: Expr, ratio: Expr, slope: Expr) -> Expr:
    """The same mean of T(sqrt(2*ratio*g), slope), for a whole shape.

    It is the integral of 1/(2 pi (1 + t**2) D**shape) to the slope, for D = 1 + ratio*(1 + t**2).
    Partial fractions leave ratio times the integral of 1/D**k for each k, which has a recurrence.
    """
    mu, at_end = _mu(ratio), 1 + ratio * (1 + slope**2)
    parts = [mu * atan(slope * mu)]
    for k in range(1, shape):
        edge = S.Zero if slope.is_infinite else ratio * slope / at_end**k
        parts.append((edge + (2 * k - 1) * parts[-1]) / (2 * k * (1 + ratio)))
    return (atan(slope) - Add(*parts)) / (2 * pi)


def _mean_product(shape: Expr, ratios: Sequence[Expr]) -> Expr:
    """Phi(-a) Phi(-b) is T(a, oo) - T(a, b/a), plus the same with a and b swapped."""
    mean = Add(
        *(
            _mean_owen(shape, own, oo) - _mean_owen(shape, own, sympy.sqrt(tidy(other / own)))
            for own, other in (ratios, reversed(ratios))
        )
    )
    return sympy.expand_mul(mean, deep=False)


def _over_normal(argument: Expr, density: Expr, low: Expr, high: Expr) -> Expr | None:
    """Return the integral of Phi(a + b*x) times a normal density, which may be tilted."""
    constant, logarithm = _logarithm(density, X)
    if argument.diff(X).has(X) or not logarithm.is_polynomial(X):
        return None
    curvature = logarithm.diff(X, 2)
    if curvature.has(X) or sign_of(curvature) >= 0:
        return None
    sd = sympy.sqrt(tidy(-1 / curvature))
    mean = tidy(logarithm.diff(X).xreplace({X: S.Zero}) * sd**2)
    peak = exponential(sympy.expand(logarithm.xreplace({X: mean})))
    offset, slope = argument.xreplace({X: mean}), argument.diff(X) * sd
    below = [joint_below((end - mean) / sd, offset, slope) for end in (low, high)]
    return _joined(constant * peak * sd * sympy.sqrt(2 * pi)) * (below[1] - below[0])


def joint_below(end: Expr, offset: Expr, slope: Expr, end_sign: int | None = None) -> Expr:
    """Return P(U < end and V < offset + slope*U) for independent standard normals."""
    rise, run = sympy.fraction(slope)
    length = power(rise**2 + run**2, S.Half) / run if run.is_positive else sympy.sqrt(1 + slope**2)
    level = tidy(offset / length)
    if end.is_infinite:
        return Phi(level) if end.is_extended_positive else S.Zero
    if sign_of(offset) == 0:
        return Phi(end) / 2 - OwenT(end, slope)
    if end_sign is None:
        end_sign = sign_of(end)
    if end_sign == 0:
        return Phi(level) / 2 - OwenT(level, slope)
    first, second = tidy(slope + offset / end), tidy(slope + end * length**2 / offset)
    half = Phi(level) / 2 if end_sign == sign_of(offset) else -Phi(-level) / 2
    return Phi(end) / 2 + half - OwenT(end, first) - OwenT(level, second)


def _over_beta(density: Expr, low: Expr, high: Expr) -> Expr | None:
    """Integrate a polynomial times x**(a - 1) (1 - x)**(b - 1), where a shape is a symbol."""
    powers, rest = sympy.sift(
        Mul.make_args(density), lambda f: f.is_Pow and f.base in (X, 1 - X), binary=True
    )
    polynomial, exponents = Mul(*rest), Mul(*powers).as_powers_dict()
    a, b = exponents[X] + S.One, exponents[1 - X] + S.One
    if not (a.free_symbols or b.free_symbols) or not polynomial.is_polynomial(X):
        return None
    if high.is_infinite or sign_of(low) < 0 or sign_of(1 - high) < 0:
        return None
    if sign_of(a) <= 0 or sign_of(b) <= 0:  # the beta integral diverges
        return None

    def moment(k: int) -> Expr:
        above = BetaI(b, a + k, 1 - low)
        share = above if high == 1 else BetaI(a + k, b, high) - BetaI(a + k, b, low)
        return sympy.rf(a, k) / sympy.rf(a + b, k) * share

    front = polynomial.as_independent(X, as_Add=False)[0].atoms(sympy.beta)
    whole = next((f for f in front if f.args in ((a, b), (b, a))), build(sympy.beta, a, b))
    return Add(*(c * whole * moment(k) for (k,), c in sympy.Poly(polynomial, X).terms()))


def _by_parts(argument: Expr, density: Expr, low: Expr, high: Expr) -> Expr:
    """Integrate Phi(argument) times a density whose own integral is elementary."""
    square = sympy.expand(argument**2)
    terms = terms_of(density, from_expr(low), from_expr(high)) if square.is_polynomial(X) else []
    found = antiderivative(terms[0].kernel) if len(terms) == 1 else None
    if found is None or sympy.degree(square, X) > 2:
        raise NoClosedForm(f"no rule averages {Phi(argument)}")
    found = found.times(to_expr(terms[0].weight * terms[0].kernel.scale))
    primitive = sympy.expand_func((-found.above if found.end == high else found.below).doit())
    if primitive.has(Tail, sympy.erf, sympy.erfc, sympy.uppergamma, sympy.lowergamma):
        raise NoClosedForm(f"{density} has no elementary integral")

    def at(end: Expr) -> Expr:
        if not end.is_infinite:
            return substitute(Phi(argument) * primitive, {X: end})
        # If the tail dies and the integral that is left converges, the product dies too.
        if argument.subs(X, end) == -oo:
            return S.Zero
        raise NoClosedForm(f"{Phi(argument)} does not die away")

    bell = sympy.exp(-square / 2) * argument.diff(X) / sympy.sqrt(2 * pi)
    return at(high) - at(low) - integral(bell * primitive, low, high)


def signed_mass(formula: Expr, low: Value, high: Value) -> Expr:
    """Integrate a formula in ``X`` term by term."""
    terms = terms_of(formula, low, high)
    for term in terms:
        give_masses([term])
    return to_expr(mass_of(terms, low, high))


def _mass(density: Expr, low: Expr, high: Expr) -> Expr:
    """Integrate a formula without tails, as a typed density is integrated."""
    if any(part.base.has(X) and part.exp.has(X) for part in density.atoms(sympy.Pow)):
        raise NoClosedForm(f"no rule integrates {density}")
    mass = signed_mass(density, from_expr(low), from_expr(high))
    if mass.has(NumericIntegral):
        raise NoClosedForm(f"no rule integrates {density}")
    return mass.replace(
        lambda part: isinstance(part, GammaP) and part.args[0] == S.Half, _half_gamma_as_normal
    )


def _half_gamma_as_normal(tail: GammaP) -> Expr:
    both_tails = 2 * Phi(-sympy.sqrt(2 * tail.args[1]))
    return both_tails if isinstance(tail, GammaQ) else 1 - both_tails

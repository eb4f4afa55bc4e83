"""Recognise the distribution function of a typed kernel from the shape of its exponent."""

from typing import NamedTuple

import sympy
from sympy import Expr, S, gamma, oo, pi
from sympy.simplify.fu import TR8

from ..certified.quadrature import Diverges
from ..crossings.bases import EXP_X, LOG_X, in_base, in_logarithm
from ..crossings.polynomials import MAX_DEGREE, coefficients_of, degree_bound
from ..crossings.terms import Exponent, Kernel, X
from ..symbolic.forms import build, exponential, power, substitute
from ..symbolic.quantities import ONE, ZERO, Value, compare, from_expr, less, sign, to_expr
from ..symbolic.special import BetaI, GammaP, GammaQ, Phi
from ..symbolic.tidying import tidy


class Antiderivative(NamedTuple):
    """The integrals of a kernel below and above ``X``. They add up to ``whole``.

    ``below`` tends to 0 at ``start``, and ``above`` at ``end``; either may be None.
    """

    below: Expr
    above: Expr
    whole: Expr
    centre: Expr
    start: Expr | None
    end: Expr | None

    def times(self, constant: Expr) -> "Antiderivative":
        """Scale by a constant."""
        return self._replace(
            below=constant * self.below, above=constant * self.above, whole=constant * self.whole
        )


def antiderivative(kernel: Kernel) -> Antiderivative | None:
    """Return the integral of exp(exponent)*factor, if a rule knows it."""
    rules = (
        (_one_base, _two_bases, _student, _elementary, _binomial) if kernel.factor == 1 else (_elementary,)
    )
    return next(filter(None, (rule(kernel) for rule in rules)), None)


def middle_of(kernel: Kernel) -> Value:
    """Return the point about which a kernel may be a function of the distance alone."""
    *lower, lead = kernel.exponent.polynomial
    return -lower[-1] / (len(lower) * lead) if len(lower) > 2 and sign(lead) else ZERO


def _distance(kernel: Kernel, point: Value) -> Expr | None:
    """Return |x - point|, if the kernel lies on one side of the point."""
    if less(kernel.low, point):
        return None if less(point, kernel.high) else to_expr(point) - X
    return X - to_expr(point)


def _sign(expr: Expr) -> int:
    return sign(from_expr(expr))


def _shares(whole: Expr, below: Expr, above: Expr, centre: Expr, *ends: Expr) -> Antiderivative:
    return Antiderivative(whole * below, whole * above, whole, centre, *ends)


def _normal(c: Expr, b: Expr, a: Expr, u: Expr) -> Antiderivative:
    """The integral of exp(a*u**2 + b*u + c) du, for a < 0."""
    mean, sd = tidy(-b / (2 * a)), power(tidy(-1 / (2 * a)), S.Half)
    whole = sympy.sqrt(2 * pi) * sd * exponential(tidy(c - b**2 / (4 * a)))
    return _shares(whole, Phi((u - mean) / sd), Phi((mean - u) / sd), mean, -oo, oo)


def _one_base(kernel: Kernel) -> Antiderivative | None:
    """Powers, generalised gammas and lognormals, in a base that is a line, exp(x) or log(x)."""
    pure = not kernel.exponent.features and len(kernel.exponent.polynomial) > 3
    form = in_base(kernel.exponent, _distance(kernel, middle_of(kernel)) if pure else None)
    form = form or in_logarithm(kernel.exponent.minus(Exponent([ZERO], {LOG_X: -ONE})))  # dx = x*d(log x)
    if form is None or (form.base != EXP_X and degree_bound(form.base) > 1):
        return None
    base, (c, n, square) = form.base, map(to_expr, form.logs)
    n += int(base != EXP_X)  # the integrand is B**n * exp(...) d(log B)
    if _sign(square):
        if form.powers or _sign(square) > 0:
            return None
        found = _normal(c, n, square, sympy.log(base))
        return _from_base(found._replace(centre=sympy.exp(found.centre), start=S.Zero), base)
    if not form.powers:
        below = sympy.exp(c) * (power(base, n) / n if _sign(n) else sympy.log(base))
        ends = S.Zero if _sign(n) > 0 else None, oo if _sign(n) < 0 else None
        return _from_base(Antiderivative(below, -below, S.Zero, S.One, *ends), base)
    if len(form.powers) > 1:
        return None
    p, rate = to_expr(form.powers[0][0]), -to_expr(form.powers[0][1])
    shape = tidy(n / p)
    if _sign(rate) < 0:
        return _infinite_at(kernel, base, oo if _sign(p) > 0 else S.Zero)
    if _sign(shape) <= 0:
        return _infinite_at(kernel, base, S.Zero if _sign(p) > 0 else oo)
    if p == 1 and shape in (2, 3) and base != X and base.is_polynomial(X):
        return None  # a short polynomial reads better
    z, order = rate * power(base, p), _sign(p)
    whole = exponential(c) * build(gamma, shape) * power(rate, -shape) / (order * p)
    tails = (GammaP(shape, z), GammaQ(shape, z))[::order]
    return _from_base(_shares(whole, *tails, power(shape / rate, 1 / p), S.Zero, oo), base)


def _infinite_at(kernel: Kernel, base: Expr, pole: Expr) -> Antiderivative | None:
    """Refuse a kernel that reaches the value of its base where the integral is infinite; else give up."""
    point = from_expr(_in_x(base, pole))
    if any(compare(point, end) == 0 for end in (kernel.low, kernel.high)):
        raise Diverges("the integral is infinite")
    return None


def _slope(base: Expr) -> Expr:
    return S.One if base == EXP_X else base.diff(X).subs(X, 1)


def _in_x(base: Expr, value: Expr) -> Expr:
    """Return the point at which a base has a value."""
    if base == EXP_X:
        return -oo if value == 0 else sympy.log(value)
    slope = _slope(base)
    return sympy.exp(slope * value) if base.has(LOG_X) else slope * (value - base.subs(X, 0))


def _from_base(found: Antiderivative, base: Expr) -> Antiderivative:
    """Turn the points of an integral in B into points in x, and its tails round if B falls."""
    slope = _slope(base)
    centre, *ends = (point if point is None else _in_x(base, point) for point in found[3:])
    return Antiderivative._make([*found[:2][::slope], found.whole, centre, *ends[::slope]])


def _logarithms(kernel: Kernel) -> dict[Expr, Expr] | None:
    """Return the power of each base, if the features are all logarithms."""
    features = {f: to_expr(c) for f, c in kernel.exponent.features.items() if sign(c)}
    return (
        {f.args[0]: c for f, c in features.items()}
        if all(isinstance(f, sympy.log) for f in features)
        else None
    )


def _is_flat(kernel: Kernel) -> bool:
    return not any(map(sign, kernel.exponent.polynomial[1:]))


def _two_bases(kernel: Kernel) -> Antiderivative | None:
    """(x - a)**p * (b - x)**q, a beta, and (x - a)**p * (x - b)**q, a beta of the second kind."""
    powers = _logarithms(kernel)
    if not powers or not _is_flat(kernel) or [len(coefficients_of(base) or ()) for base in powers] != [2, 2]:
        return None
    if all(n.is_Integer and n < 4 and n > 0 for n in powers.values()):
        return None  # a short polynomial reads better
    first, second = sorted(powers, key=lambda base: -base.diff(X))
    if first.diff(X) == second.diff(X) and _sign(first - second) > 0:
        first, second = second, first
    a, b, opposed = powers[first] + 1, powers[second] + 1, first.diff(X) != second.diff(X)
    width = first + second if opposed else second - first
    scale = sympy.exp(to_expr(kernel.exponent.polynomial[0])) * power(width, a + b - 1)
    b, z = (b, first / width) if opposed else (1 - a - b, first / second)
    if _sign(a) <= 0 or _sign(b) <= 0:
        return _infinite_at(kernel, first, S.Zero if _sign(a) <= 0 else width if opposed else oo)
    tails = BetaI(a, b, z), BetaI(b, a, second / width if opposed else width / second)
    centre = width * a / (a + b if opposed else b)
    found = _shares(scale * build(sympy.beta, a, b), *tails, centre, S.Zero, width if opposed else oo)
    return _from_base(found, first)


def _binomial(kernel: Kernel) -> Antiderivative | None:
    """B**n * (c + d*B**p)**r, for B = exp(x) or |x|: the logistic and Burr laws, and their kin."""
    powers = _logarithms(kernel)
    constant, n, *higher = (*map(to_expr, kernel.exponent.polynomial), S.Zero)
    if not powers or any(map(_sign, higher)):
        return None
    base = (
        EXP_X if any(part.has(X) for f in powers for part in f.atoms(sympy.exp)) else _distance(kernel, ZERO)
    )
    if base is None or (base != EXP_X and _sign(n)):
        return None
    if base != EXP_X:
        n = powers.pop(base, 0) + S.One
    if len(set(powers.values())) != 1:
        return None
    r, u = powers[next(iter(powers))], sympy.Dummy(positive=True)
    x = sympy.log(u) if base == EXP_X else u * base.diff(X)
    inside = substitute(sympy.expand(sympy.Mul(*powers), power_exp=False), {X: x})
    parts = [term.as_coeff_exponent(u) for term in sympy.Add.make_args(inside)]
    if len(parts) != 2 or any(c.has(u) or k.has(u) for c, k in parts):
        return None
    (c, k), (d, p) = parts if _sign(parts[0][0]) > 0 else parts[::-1]
    p, side = p - k, _sign(d)
    if not (order := _sign(p)):
        return None
    a, ratio = tidy((n + r * k) / p), side * d / c
    b = tidy(-r - a) if side > 0 else r + 1
    if _sign(a) <= 0 or _sign(b) <= 0:
        return None
    w = ratio * power(base, p)
    w = sympy.powsimp(w) if base == EXP_X else w
    z, rest = (1 / (1 + 1 / w), 1 / (1 + w)) if side > 0 else (w, 1 - w)
    tails = _beta_share(a, b, z, rest), _beta_share(b, a, rest, z)
    whole = exponential(constant) * power(c, r) * power(ratio, -a) / (order * p)
    whole *= 1 / (a * b) if 1 in (a, b) else build(sympy.beta, a, b)
    centre = power(a / (b if side > 0 else a + b) / ratio, 1 / p)
    ends = [S.Zero, oo]
    if side < 0:
        ends[order > 0] = power(ratio, -1 / p)
    return _from_base(_shares(whole, *tails[::order], centre, *ends), base)


def _beta_share(a: Expr, b: Expr, z: Expr, rest: Expr) -> Expr:
    """I_z(a, b), where rest = 1 - z, in elementary functions if that is short."""
    if 1 in (a, b):
        return power(z, a) if b == 1 else 1 - power(rest, b)
    return BetaI(a, b, z)


def _student(kernel: Kernel) -> Antiderivative | None:
    """((x - m)**2 + s**2)**p."""
    powers = _logarithms(kernel)
    if not powers or len(powers) > 1 or not _is_flat(kernel):
        return None
    ((base, p),) = powers.items()
    if len(coefficients_of(base) or ()) != 3:
        return None
    centre, k = -base.diff(X).subs(X, 0) / 2, -p - S.Half
    if _sign(least := base.subs(X, centre)) <= 0:
        return None
    if _sign(k) <= 0:
        return _infinite_at(kernel, X, oo)
    whole = (
        sympy.exp(to_expr(kernel.exponent.polynomial[0])) * power(least, -k) * build(sympy.beta, S.Half, k)
    )
    if p == -1:
        angle = sympy.atan((X - centre) / sympy.sqrt(least)) / pi
        return _shares(whole, S.Half + angle, S.Half - angle, centre, -oo, oo)
    half = (X - centre) / (2 * sympy.sqrt(base))
    return _shares(whole, BetaI(k, k, S.Half + half), BetaI(k, k, S.Half - half), centre, -oo, oo)


def _elementary(kernel: Kernel) -> Antiderivative | None:
    """A polynomial times a bell, or a polynomial in x, sines and cosines times exp(b*x)."""
    powers = _logarithms(kernel)
    if powers is None or not all(
        n.is_Integer and n > 0 and base.is_polynomial(X) for base, n in powers.items()
    ):
        return None
    front = sympy.Mul(*(base**n for base, n in powers.items())) * kernel.factor
    c, b, a, *higher = (*map(to_expr, kernel.exponent.polynomial), S.Zero, S.Zero)
    if any(higher) or degree_bound(front) > MAX_DEGREE:
        return None
    if _sign(a) > 0:
        return _infinite_at(kernel, X, oo) or _infinite_at(kernel, X, -oo)
    if _sign(a) and front == 1:
        return _normal(c, b, a, X)
    if _sign(a):
        return _moments(sympy.Poly(front, X), c, b, a) if front.is_polynomial(X) else None
    parts = [_by_parts(term, b) for term in sympy.Add.make_args(_linear_in_waves(front))]
    if None in parts:
        return None
    below = sympy.Add(*parts) * exponential(b * X + c)
    return Antiderivative(
        below, -below, S.Zero, S.Zero, -oo if _sign(b) > 0 else None, oo if _sign(b) < 0 else None
    )


def _linear_in_waves(expr: Expr) -> Expr:
    expr = sympy.expand(expr)
    while (lower := sympy.expand(TR8(expr))) != expr:
        expr = lower
    return expr


def _moments(front: sympy.Poly, c: Expr, b: Expr, a: Expr) -> Antiderivative:
    """Take exact derivatives (Q*bell)' out of front*bell until a constant times the bell is left."""
    slope, outside = sympy.Poly(2 * a * X + b, X), sympy.Poly(0, X)
    while front.degree() > 0:
        part = sympy.Poly(front.LC() / (2 * a) * X ** (front.degree() - 1), X)
        outside, front = outside + part, front - part.diff() - part * slope
    bell = _normal(c, b, a, X).times(front.as_expr())
    edge = outside.as_expr() * exponential(a * X**2 + b * X + c)
    return bell._replace(below=bell.below + edge, above=bell.above - edge)


def _by_parts(term: Expr, rate: Expr) -> Expr | None:
    """Return the integral of term*exp(rate*x) over exp(rate*x), for a power of x times at most one wave."""
    front, wave = term.as_independent(sympy.sin, sympy.cos, as_Add=False)
    if not wave.has(X):
        front, wave = term, S.One
    is_wave = isinstance(wave, sympy.sin | sympy.cos) and len(coefficients_of(wave.args[0]) or ()) == 2
    if not front.is_polynomial(X) or not (is_wave or wave == 1):
        return None
    if wave == 1 and not _sign(rate):
        return sympy.Poly(front, X).integrate().as_expr()
    frequency = wave.args[0].diff(X) if is_wave else 0
    total = S.Zero
    while front != 0:
        wave = (rate * wave - wave.diff(X)) / (rate**2 + frequency**2)
        total, front = total + front * wave, -front.diff(X)
    return total

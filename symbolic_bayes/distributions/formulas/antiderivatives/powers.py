"""Kernels that are powers of one or two bases, such as the gamma, beta, logistic and t laws."""

import sympy
from sympy import Expr, S, gamma, oo, pi

from ...._exact.forms import build, exponential, power, substitute, unheld
from ...._exact.quantities import ONE, ZERO, Value, less, sign, to_expr
from ...._exact.special import BetaI, GammaP, GammaQ
from ...._exact.tidying import degree_bound, tidy
from ...._roots.bases import EXP_X, LOG_X, in_base, in_logarithm
from ...._roots.polynomials import coefficients_of
from ...._roots.terms import Exponent, ExpTerm, X
from .record import (
    Antiderivative,
    bell,
    check_clear_of,
    from_base,
    from_cdf,
    from_primitive,
    logarithms,
    middle_of,
    sign_of,
)


def one_base(kernel: ExpTerm) -> Antiderivative | None:
    """Powers, generalised gammas and lognormals, in a base B that is a line, exp(x) or log(x)."""
    exponent = kernel.exponent
    is_high_polynomial = not exponent.basis_functions and len(exponent.polynomial) > 3
    form = in_base(exponent, _distance(kernel, middle_of(kernel)) if is_high_polynomial else None)
    if form is None:  # try dx = x*d(log x)
        form = in_logarithm(exponent.minus(Exponent([ZERO], {LOG_X: -ONE})))
    if form is None or (form.base != EXP_X and degree_bound(form.base, X) > 1):
        return None
    base, (c, n, square) = form.base, map(to_expr, form.logs)
    if base != EXP_X:
        n += 1  # the integrand is now B**n * exp(...) d(log B)
    if sign_of(square):
        if form.powers or sign_of(square) > 0:
            return None
        found = bell(c, n, square, sympy.log(base))
        return from_base(found._replace(centre=sympy.exp(found.centre), start=S.Zero), base)
    if not form.powers:
        below = sympy.exp(c) * (power(base, n) / n if sign_of(n) else sympy.log(base))
        start = S.Zero if sign_of(n) > 0 else None
        end = oo if sign_of(n) < 0 else None
        return from_base(from_primitive(below, S.One, start, end), base)
    if len(form.powers) > 1:
        return None
    p, coefficient = map(to_expr, form.powers[0])
    return _generalised_gamma(kernel, base, c, n, p, -coefficient)


def _generalised_gamma(
    kernel: ExpTerm, base: Expr, c: Expr, n: Expr, p: Expr, rate: Expr
) -> Antiderivative | None:
    """The integral of B**n * exp(c - rate*B**p) d(log B)."""
    shape, direction = tidy(n / p), sign_of(p)
    if sign_of(rate) < 0:
        check_clear_of(kernel, base, oo if direction > 0 else S.Zero)
        return None
    if sign_of(shape) <= 0:
        check_clear_of(kernel, base, S.Zero if direction > 0 else oo)
        return None
    if p == 1 and shape in (2, 3) and base != X and base.is_polynomial(X):
        return None  # a short polynomial reads better
    z = rate * power(base, p)
    cdf, sf = GammaP(shape, z), GammaQ(shape, z)
    if direction < 0:
        cdf, sf = sf, cdf
    whole = exponential(c) * build(gamma, shape) * power(rate, -shape) / (direction * p)
    return from_base(from_cdf(whole, cdf, sf, power(shape / rate, 1 / p), S.Zero, oo), base)


def two_bases(kernel: ExpTerm) -> Antiderivative | None:
    """(x - a)**p * (b - x)**q, a beta, and (x - a)**p * (x - b)**q, a beta of the second kind."""
    powers = logarithms(kernel)
    if not powers or not _is_flat(kernel) or list(map(_degree, powers)) != [1, 1]:
        return None
    if all(n.is_Integer and 0 < n < 4 for n in powers.values()):
        return None  # a short polynomial reads better
    first, second = sorted(powers, key=lambda base: -base.diff(X))
    is_bounded = first.diff(X) != second.diff(X)
    if not is_bounded and sign_of(first - second) > 0:
        first, second = second, first
    a, b = powers[first] + 1, powers[second] + 1
    width = first + second if is_bounded else second - first
    scale = sympy.exp(to_expr(kernel.exponent.polynomial[0])) * power(width, a + b - 1)
    if is_bounded:
        z, rest, end = first / width, second / width, width
    else:
        b = 1 - a - b
        z, rest, end = first / second, width / second, oo
    if sign_of(a) <= 0 or sign_of(b) <= 0:
        check_clear_of(kernel, first, S.Zero if sign_of(a) <= 0 else end)
        return None
    whole, centre = scale * build(sympy.beta, a, b), width * a / (a + b if is_bounded else b)
    return from_base(from_cdf(whole, BetaI(a, b, z), BetaI(b, a, rest), centre, S.Zero, end), first)


def binomial(kernel: ExpTerm) -> Antiderivative | None:
    """B**n * (c + d*B**p)**r, for B = exp(x) or |x|: the logistic and Burr laws, and their kin."""
    powers = logarithms(kernel)
    constant, n, *higher = (*map(to_expr, kernel.exponent.polynomial), S.Zero)
    if not powers or any(map(sign_of, higher)):
        return None
    if any(part.has(X) for f in powers for part in f.atoms(sympy.exp)):
        base = EXP_X
    else:
        base = _distance(kernel, ZERO)
        if base is None or sign_of(n):
            return None
        n = powers.pop(base, 0) + S.One
    if len(set(powers.values())) != 1:
        return None
    r, u = next(iter(powers.values())), sympy.Dummy(positive=True)
    x = sympy.log(u) if base == EXP_X else u * base.diff(X)
    inside = substitute(sympy.expand(sympy.Mul(*powers), power_exp=False), {X: x})
    parts = [term.as_coeff_exponent(u) for term in sympy.Add.make_args(inside)]
    if len(parts) != 2 or any(c.has(u) or k.has(u) for c, k in parts):
        return None
    if sign_of(parts[0][0]) <= 0:
        parts.reverse()
    (c, k), (d, p) = parts  # the inside is B**k * (c + d*B**(p - k))
    return _beta_in_power(base, constant, n + r * unheld(k), c, d, unheld(p - k), r)


def _beta_in_power(
    base: Expr, constant: Expr, n: Expr, c: Expr, d: Expr, p: Expr, r: Expr
) -> Antiderivative | None:
    """The integral of exp(constant) * B**n * (c + d*B**p)**r d(log B), for c > 0."""
    direction, is_bounded = sign_of(p), sign_of(d) < 0
    if not direction:
        return None
    a, ratio = tidy(n / p), sign_of(d) * d / c
    b = r + 1 if is_bounded else tidy(-r - a)
    if sign_of(a) <= 0 or sign_of(b) <= 0:
        return None
    w = ratio * power(base, p)
    if base == EXP_X:
        w = sympy.powsimp(w)
    z, rest = (w, 1 - w) if is_bounded else (1 / (1 + 1 / w), 1 / (1 + w))
    cdf, sf = _beta_cdf(a, b, z, rest), _beta_cdf(b, a, rest, z)
    if direction < 0:
        cdf, sf = sf, cdf
    start, end = S.Zero, oo
    if is_bounded:
        edge = power(ratio, -1 / p)
        start, end = (start, edge) if direction > 0 else (edge, end)
    whole = exponential(constant) * power(c, r) * power(ratio, -a) / (direction * p)
    whole *= build(sympy.beta, a, b)
    centre = power(a / (a + b if is_bounded else b) / ratio, 1 / p)
    return from_base(from_cdf(whole, cdf, sf, centre, start, end), base)


def student(kernel: ExpTerm) -> Antiderivative | None:
    """((x - m)**2 + s**2)**p."""
    powers = logarithms(kernel)
    if not powers or len(powers) > 1 or not _is_flat(kernel):
        return None
    ((base, p),) = powers.items()
    if _degree(base) != 2:
        return None
    centre, k = -base.diff(X).subs(X, 0) / 2, -p - S.Half
    least = base.subs(X, centre)
    if sign_of(least) <= 0:
        return None
    if sign_of(k) <= 0:
        check_clear_of(kernel, X, oo)
        return None
    scale = sympy.exp(to_expr(kernel.exponent.polynomial[0]))
    whole = scale * power(least, -k) * build(sympy.beta, S.Half, k)
    if p == -1:
        angle = sympy.atan((X - centre) / sympy.sqrt(least)) / pi
        return from_cdf(whole, S.Half + angle, S.Half - angle, centre, -oo, oo)
    half = (X - centre) / (2 * sympy.sqrt(base))
    return from_cdf(whole, BetaI(k, k, S.Half + half), BetaI(k, k, S.Half - half), centre, -oo, oo)


def _beta_cdf(a: Expr, b: Expr, z: Expr, rest: Expr) -> Expr:
    """I_z(a, b), where rest = 1 - z, in elementary functions if that is short."""
    if 1 in (a, b):
        return power(z, a) if b == 1 else 1 - power(rest, b)
    return BetaI(a, b, z)


def _distance(kernel: ExpTerm, point: Value) -> Expr | None:
    """Return |x - point|, if the kernel lies on one side of the point."""
    if less(kernel.low, point):
        return None if less(point, kernel.high) else to_expr(point) - X
    return X - to_expr(point)


def _degree(base: Expr) -> int:
    """Return the degree of a polynomial, or -1 for anything else."""
    return len(coefficients_of(base) or ()) - 1


def _is_flat(kernel: ExpTerm) -> bool:
    """Whether the polynomial in the exponent is a constant."""
    return not any(map(sign, kernel.exponent.polynomial[1:]))

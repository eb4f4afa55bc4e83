"""Kernels that are powers of one or two bases, such as the gamma, beta, logistic and t laws."""

import sympy
from sympy import Expr, S, gamma, oo, pi

from ..._exact.forms import build, exponential, power, substitute, unheld
from ..._exact.quantities import ONE, ZERO, Value, less, sign, to_expr
from ..._exact.special import BetaI, GammaP, GammaQ
from ..._exact.tidying import tidy
from ..._roots.bases import EXP_X, LOG_X, in_base, in_logarithm
from ..._roots.polynomials import coefficients_of, degree_bound
from ..._roots.terms import Exponent, Kernel, X
from .record import (
    Antiderivative,
    bell,
    from_base,
    from_shares,
    infinite_at,
    logarithms,
    middle_of,
    sign_of,
)


def one_base(kernel: Kernel) -> Antiderivative | None:
    """Powers, generalised gammas and lognormals, in a base that is a line, exp(x) or log(x)."""
    pure = not kernel.exponent.basis_functions and len(kernel.exponent.polynomial) > 3
    form = in_base(kernel.exponent, _distance(kernel, middle_of(kernel)) if pure else None)
    form = form or in_logarithm(
        kernel.exponent.minus(Exponent([ZERO], {LOG_X: -ONE}))
    )  # dx = x*d(log x)
    if form is None or (form.base != EXP_X and degree_bound(form.base) > 1):
        return None
    base, (c, n, square) = form.base, map(to_expr, form.logs)
    n += int(base != EXP_X)  # the integrand is B**n * exp(...) d(log B)
    if sign_of(square):
        if form.powers or sign_of(square) > 0:
            return None
        found = bell(c, n, square, sympy.log(base))
        return from_base(found._replace(centre=sympy.exp(found.centre), start=S.Zero), base)
    if not form.powers:
        below = sympy.exp(c) * (power(base, n) / n if sign_of(n) else sympy.log(base))
        ends = S.Zero if sign_of(n) > 0 else None, oo if sign_of(n) < 0 else None
        return from_base(Antiderivative(below, -below, S.Zero, S.One, *ends), base)
    if len(form.powers) > 1:
        return None
    p, rate = to_expr(form.powers[0][0]), -to_expr(form.powers[0][1])
    shape = tidy(n / p)
    if sign_of(rate) < 0:
        return infinite_at(kernel, base, oo if sign_of(p) > 0 else S.Zero)
    if sign_of(shape) <= 0:
        return infinite_at(kernel, base, S.Zero if sign_of(p) > 0 else oo)
    if p == 1 and shape in (2, 3) and base != X and base.is_polynomial(X):
        return None  # a short polynomial reads better
    z, order = rate * power(base, p), sign_of(p)
    whole = exponential(c) * build(gamma, shape) * power(rate, -shape) / (order * p)
    tails = (GammaP(shape, z), GammaQ(shape, z))[::order]
    return from_base(from_shares(whole, *tails, power(shape / rate, 1 / p), S.Zero, oo), base)


def two_bases(kernel: Kernel) -> Antiderivative | None:
    """(x - a)**p * (b - x)**q, a beta, and (x - a)**p * (x - b)**q, a beta of the second kind."""
    powers = logarithms(kernel)
    if (
        not powers
        or not _is_flat(kernel)
        or [len(coefficients_of(base) or ()) for base in powers] != [2, 2]
    ):
        return None
    if all(n.is_Integer and n < 4 and n > 0 for n in powers.values()):
        return None  # a short polynomial reads better
    first, second = sorted(powers, key=lambda base: -base.diff(X))
    if first.diff(X) == second.diff(X) and sign_of(first - second) > 0:
        first, second = second, first
    a, b, opposed = powers[first] + 1, powers[second] + 1, first.diff(X) != second.diff(X)
    width = first + second if opposed else second - first
    scale = sympy.exp(to_expr(kernel.exponent.polynomial[0])) * power(width, a + b - 1)
    b, z = (b, first / width) if opposed else (1 - a - b, first / second)
    if sign_of(a) <= 0 or sign_of(b) <= 0:
        return infinite_at(kernel, first, S.Zero if sign_of(a) <= 0 else width if opposed else oo)
    tails = BetaI(a, b, z), BetaI(b, a, second / width if opposed else width / second)
    centre = width * a / (a + b if opposed else b)
    found = from_shares(
        scale * build(sympy.beta, a, b), *tails, centre, S.Zero, width if opposed else oo
    )
    return from_base(found, first)


def binomial(kernel: Kernel) -> Antiderivative | None:
    """B**n * (c + d*B**p)**r, for B = exp(x) or |x|: the logistic and Burr laws, and their kin."""
    powers = logarithms(kernel)
    constant, n, *higher = (*map(to_expr, kernel.exponent.polynomial), S.Zero)
    if not powers or any(map(sign_of, higher)):
        return None
    base = (
        EXP_X
        if any(part.has(X) for f in powers for part in f.atoms(sympy.exp))
        else _distance(kernel, ZERO)
    )
    if base is None or (base != EXP_X and sign_of(n)):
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
    (c, k), (d, p) = parts if sign_of(parts[0][0]) > 0 else parts[::-1]
    k, p, side = unheld(k), unheld(p - k), sign_of(d)
    if not (order := sign_of(p)):
        return None
    a, ratio = tidy((n + r * k) / p), side * d / c
    b = tidy(-r - a) if side > 0 else r + 1
    if sign_of(a) <= 0 or sign_of(b) <= 0:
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
    return from_base(from_shares(whole, *tails[::order], centre, *ends), base)


def student(kernel: Kernel) -> Antiderivative | None:
    """((x - m)**2 + s**2)**p."""
    powers = logarithms(kernel)
    if not powers or len(powers) > 1 or not _is_flat(kernel):
        return None
    ((base, p),) = powers.items()
    if len(coefficients_of(base) or ()) != 3:
        return None
    centre, k = -base.diff(X).subs(X, 0) / 2, -p - S.Half
    if sign_of(least := base.subs(X, centre)) <= 0:
        return None
    if sign_of(k) <= 0:
        return infinite_at(kernel, X, oo)
    whole = (
        sympy.exp(to_expr(kernel.exponent.polynomial[0]))
        * power(least, -k)
        * build(sympy.beta, S.Half, k)
    )
    if p == -1:
        angle = sympy.atan((X - centre) / sympy.sqrt(least)) / pi
        return from_shares(whole, S.Half + angle, S.Half - angle, centre, -oo, oo)
    half = (X - centre) / (2 * sympy.sqrt(base))
    return from_shares(
        whole, BetaI(k, k, S.Half + half), BetaI(k, k, S.Half - half), centre, -oo, oo
    )


def _beta_share(a: Expr, b: Expr, z: Expr, rest: Expr) -> Expr:
    """I_z(a, b), where rest = 1 - z, in elementary functions if that is short."""
    if 1 in (a, b):
        return power(z, a) if b == 1 else 1 - power(rest, b)
    return BetaI(a, b, z)


def _distance(kernel: Kernel, point: Value) -> Expr | None:
    """Return |x - point|, if the kernel lies on one side of the point."""
    if less(kernel.low, point):
        return None if less(point, kernel.high) else to_expr(point) - X
    return X - to_expr(point)


def _is_flat(kernel: Kernel) -> bool:
    return not any(map(sign, kernel.exponent.polynomial[1:]))

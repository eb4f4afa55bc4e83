"""Masses of the Rice and noncentral chi-square laws, by the series for Marcum's Q function.

Both laws are gamma laws whose shape grows by a Poisson count. Each tail is then a sum of positive
terms: a term of one Poisson-like series times a running total of another.
"""

from flint import arb, ctx

MAX_TERMS = 3000  # beyond this, quadrature is quicker


def rice_mass(low: arb, high: arb, nu: arb, sigma: arb) -> arb | None:
    """Return the mass between two points; None if the sums would be long."""
    signal, first, last = (z * z / (2 * sigma * sigma) for z in (nu, low, high))
    return _mass(first, last if high.is_finite() else high, arb(1), signal)


def noncentral_chi_squared_mass(low: arb, high: arb, dof: arb, noncentrality: arb) -> arb | None:
    """Return the mass between two points; None if the sums would be long."""
    return _mass(low / 2, high / 2 if high.is_finite() else high, dof / 2, noncentrality / 2)


def _mass(low: arb, high: arb, shape: arb, mean: arb) -> arb | None:
    """Return a mass of Gamma(shape + N, 1), for N Poisson with this mean, from the nearer tails."""
    furthest = low if high == arb.pos_inf() else high
    terms = 2 * (mean + low.rad() + furthest.rad()) + (2 * mean * furthest).upper().sqrt()
    if not terms + 10 * shape.sqrt() < MAX_TERMS or not low.is_finite():
        return None
    ones, mass = 0, arb(0)
    for side, level in ((1, low), (-1, high)):
        if level.is_finite() and level.mid() > (shape + mean).mid():
            mass += side * _upper_tail(level, shape, mean)
        elif level.is_finite():
            ones += side
            mass -= side * _lower_tail(level, shape, mean)
    return mass + ones


def _first_step(level: arb, shape: arb) -> arb:
    """Return GammaP(shape, level) - GammaP(shape + 1, level)."""
    if shape == 1:
        return level * (-level).exp()
    return (shape * level.log() - level - (shape + 1).lgamma()).exp()


def _upper_tail(level: arb, shape: arb, mean: arb) -> arb:
    """Return the sum over j of P(N = j)*GammaQ(shape + j, level)."""
    small, total, j = arb(2) ** -ctx.prec, arb(0), 0
    poisson, step = (-mean).exp(), _first_step(level, shape)
    tail = (-level).exp() if shape == 1 else level.gamma_upper(shape, regularized=1)
    while True:
        term = poisson * tail
        total += term
        j += 1
        # GammaQ grows by a factor below 1 + level/(shape + j - 1), so the rest keep halving.
        if not term.mid() > small * total.mid() and 2 * mean * (1 + level / (shape + j - 1)) < j:
            return total + term.union(arb(0))
        poisson, tail, step = poisson * mean / j, tail + step, step * level / (shape + j)


def _lower_tail(level: arb, shape: arb, mean: arb) -> arb:
    """Return the sum over j of P(N <= j)*(GammaP(shape + j, level) - the same at j + 1)."""
    if level.is_zero():
        return arb(0)
    small, total, j = arb(2) ** -ctx.prec, arb(0), 0
    running = poisson = (-mean).exp()
    step = _first_step(level, shape)
    while True:
        term = step * running
        total += term
        j += 1
        if not term.mid() > small * total.mid() or not total.is_finite():
            ratio = level / (shape + j) * (1 + mean / j)  # bounds that of all later terms
            if ratio < 0.9 or not total.is_finite():
                return total + (9 * term).union(arb(0))
        poisson, step = poisson * mean / j, step * level / (shape + j)
        running += poisson

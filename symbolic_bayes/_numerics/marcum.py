"""Masses of a Rice law. Marcum's Q is the chance that one Poisson count is at most another."""

from flint import arb, ctx

MAX_TERMS = 3000


def rice_mass(low: arb, high: arb, nu: arb, sigma: arb) -> arb | None:
    """Return the mass between two points, from the nearer tails; None if the sums would be long."""
    signal, first, last = (z * z / (2 * sigma * sigma) for z in (nu, low, high))
    furthest = first if high == arb.pos_inf() else last
    terms = 2 * (signal + first.rad() + furthest.rad()) + (2 * signal * furthest).upper().sqrt()
    if not terms < MAX_TERMS or not first.is_finite():
        return None
    ones, mass = 0, arb(0)
    for side, level in ((1, first), (-1, last)):
        if level.is_finite() and level.mid() > signal.mid() + 1:
            mass += side * _ahead(signal, level, ties=True)
        elif level.is_finite():
            ones, mass = ones + side, mass - side * _ahead(level, signal, ties=False)
    return mass + ones


def _ahead(mean: arb, other: arb, ties: bool) -> arb:
    """Return the chance that a Poisson count beats one with the ``other`` mean."""
    j, small = 1, arb(2) ** -ctx.prec
    chance, rival, behind, total = arb(1) if ties else mean, arb(1), arb(1), arb(0)
    while True:
        total += (term := chance * behind)
        if (
            not term.mid() > small * total.mid() and 2 * mean * (j + other) < j * j
        ):  # the rest keep halving
            break
        chance, rival = chance * mean / (j + (not ties)), rival * other / j
        behind, j = behind + rival, j + 1
    return (total + term.union(0)) * (-mean - other).exp()

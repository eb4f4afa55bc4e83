"""The exact area under a ROC whose tiers are flat, or monotone between elementary densities."""

import sympy
from sympy import Expr

from ..._exact.cases.polishing import polished
from ..._exact.disguises import unguarded
from ..._exact.nodes import Constant
from ..._exact.quantities import HALF, ZERO, Value, from_expr, to_expr, total
from ..._roots.formulas import terms_of
from ..._roots.terms import X, shown
from ..._solvers.line.common_cells import CommonCell
from ...distributions.tails import mass_of
from ...distributions.typed import give_masses
from .ranking import Ranking


def whole_area(ranking: Ranking) -> Value | None:
    """Return the chance that the other class has the higher ratio; None if it has no formula."""
    area: Value = ZERO
    detection: Value = ZERO
    for tier in ranking.tiers:
        width, rise = (total(masses) for masses in zip(*(cell.masses() for cell in tier.cells)))
        within = _within(tier.cells[0], tier.trend) if tier.trend else HALF * width * rise
        if within is None:
            return None
        area, detection = area + width * detection + within, detection + rise
    return area


def _within(cell: CommonCell, trend: int) -> Value | None:
    """Integrate f0(x) times the mass of the other class on the side of x with the higher ratio."""
    ((weight, kernel),), x = cell.other, from_expr(X)
    if not (kernel.mass and _is_elementary(shown(cell.null)) and _is_elementary(kernel.shown())):
        return None
    beyond = kernel.mass(x, cell.high) if trend > 0 else kernel.mass(cell.low, x)
    integrand = sympy.expand_mul(shown(cell.null) * unguarded(to_expr(weight * beyond)))
    terms = terms_of(integrand, cell.low, cell.high)
    for term in terms:
        give_masses([term])
    found = unguarded(to_expr(mass_of(terms, cell.low, cell.high)))
    return None if found.has(Constant) else from_expr(polished(found))


def _is_elementary(density: Expr) -> bool:
    """Whether a density is a polynomial times the exponential of a line."""
    calls = density.atoms(sympy.exp)
    rest = density.xreplace(dict.fromkeys(calls, sympy.S.One))
    return bool(rest.is_polynomial(X)) and not any(call.exp.diff(X).has(X) for call in calls)

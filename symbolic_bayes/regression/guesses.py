"""Plausible values of a nonlinear parameter, from its bounds and from its place in the formula."""

import numpy as np
import sympy
from sympy import Symbol

from .._arrays.gradient import Differentiable
from .._numerics.doubles import Doubles
from ..genetic.encoding import Encoding
from .model import RegressionModel
from .waves import likely_rates, phases

FRACTIONS = np.linspace(0, 1, 200)  # each source of guesses gives this many values
ANY_SIZE = 1e-10, 1e10  # the magnitudes that a parameter is ever likely to have
USUAL_SIZE = 0.03, 30  # those that it has in well-chosen units
ROUND_HINT = 1 / 300, 10  # multiples of a size that the data suggest
DEPTH_IN_BOUNDS = 1e4  # bounds round 0 are also searched at magnitudes this much below their ends


def candidate_grid(
    model: RegressionModel, parameter: Symbol, values: Doubles, target: Doubles, bounds: Doubles
) -> Doubles:
    """Return ascending values to search among, densest where the parameter is likely."""
    low, high = bounds
    sizes, locations = _hints(model, parameter, values, target)
    even = Encoding(bounds[:1], bounds[1:]).points_at(FRACTIONS[:, None]).ravel()
    if np.isfinite(high - low):
        reach = max(-low, high)
        if low * high <= 0:
            by_size = _magnitudes(reach / DEPTH_IN_BOUNDS, reach)
        else:
            by_size = np.geomspace(low, high, len(FRACTIONS))
        grid = np.concatenate([even, by_size, *locations])
    else:
        below, above = ROUND_HINT
        hinted = [_magnitudes(size * below, size * above) for size in sizes or [USUAL_SIZE[1]]]
        near = np.concatenate(hinted)
        # What the formula and the data suggest counts twice.
        suggested = [near, *locations]
        groups = [_magnitudes(*ANY_SIZE), _magnitudes(*USUAL_SIZE), *suggested, *suggested]
        thinned = (np.quantile(group, FRACTIONS, method="nearest") for group in groups)
        grid = np.concatenate([even[::4], *thinned])
    return np.sort(grid[(low <= grid) & (grid <= high)])


def points_on(grids: list[Doubles], fractions: Doubles) -> Doubles:
    """Return rows of values that lie these fractions of the way along each parameter's grid."""
    return np.column_stack(
        [np.interp(x, np.linspace(0, 1, len(grid)), grid) for x, grid in zip(fractions.T, grids)]
    )


def _magnitudes(least: float, most: float) -> Doubles:
    """Return sizes spread evenly in their logarithm, with half as many negative as positive."""
    positive = np.geomspace(least or 1, most or 1, len(FRACTIONS))
    return np.concatenate([-positive[::2], positive])


def _hints(
    model: RegressionModel, parameter: Symbol, values: Doubles, target: Doubles
) -> tuple[list[float], list[Doubles]]:
    """Return likely sizes and likely values: b is near 1/x in b*x, and among the x in x - b."""
    sizes, locations = [], []
    for node in model.formula.atoms(sympy.Add, sympy.Mul):
        data, rest = node.as_independent(*model.parameters, as_Add=node.is_Add)
        inner = [variable for variable in model.variables if rest.has(variable)]
        if not data.free_symbols:  # the parameter may be paired with x - c, which holds another
            data = data * sympy.Add(*inner) if node.is_Mul else sympy.Add(*inner)
        for factor, core in (term.as_coeff_Mul() for term in node.func.make_args(rest)):
            base, exponent = core.as_base_exp()
            if base != parameter or not exponent.is_Rational or not data.free_symbols:
                continue
            column = Differentiable(data, model.variables)(list(values.T))
            if not np.isfinite(column).all() or np.ptp(column) == 0:
                continue
            power = float((1 if node.is_Add else -1) / exponent)
            sizes += _sizes(column, power)
            if node.is_Add and exponent == 1 and not inner:
                span = np.linspace(column.min(), column.max(), len(FRACTIONS))
                locations.append(span / -float(factor))
            if node.is_Mul and any(phase.has(node) for phase in phases(model)):
                rates = likely_rates(column, target) ** -power
                locations += [rates, rates]  # a frequency is hard to hit, so these count twice
    return [size for size in sizes if 1e-300 < size < 1e300], locations


def _sizes(column: Doubles, power: float) -> list[float]:
    """Return a power of a column's size and of its range. A rate may be many times 1/range."""
    allowance = USUAL_SIZE[1] if power < 0 else 1
    return [allowance * size**power for size in (abs(column).max(), np.ptp(column))]

"""Plausible values of a nonlinear parameter, from its bounds and from its place in the formula."""

import numpy as np
import sympy
from sympy import Symbol

from .._arrays.gradient import Differentiable
from ..genetic.coding import Code
from .model import Model
from .waves import likely_rates, phases

SHARES = np.linspace(0, 1, 200)


def plausible_values(
    model: Model, parameter: Symbol, values: np.ndarray, target: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """Return ascending values, dense where the parameter is likely to be. The search codes their rank."""
    low, high = bounds
    sizes, places = _hints(model, parameter, values, target)
    whole = Code(bounds[:1], bounds[1:]).place(SHARES[:, None]).ravel()
    if np.isfinite(high - low):
        reach = max(-low, high)
        groups = (
            [_magnitudes(reach / 1e4, reach)] if low * high <= 0 else [np.geomspace(low, high, 200)]
        )
        pool = np.concatenate([whole, *groups, *places])
    else:
        near = np.concatenate([_magnitudes(size / 300, size * 10) for size in sizes or [30]])
        groups = [_magnitudes(1e-10, 1e10), _magnitudes(0.03, 30), near, near, *places, *places]
        pool = np.concatenate(
            [whole[::4], *(np.quantile(g, SHARES, method="nearest") for g in groups)]
        )
    return np.sort(pool[(low <= pool) & (pool <= high)])


def place(pools: list[np.ndarray], shares: np.ndarray) -> np.ndarray:
    """Return rows of values that lie these shares of the way along each parameter's plausible values."""
    return np.column_stack(
        [np.interp(x, np.linspace(0, 1, len(pool)), pool) for x, pool in zip(shares.T, pools)]
    )


def _magnitudes(least: float, most: float) -> np.ndarray:
    positive = np.geomspace(least or 1, most or 1, len(SHARES))
    return np.concatenate([-positive[::2], positive])


def _hints(
    model: Model, parameter: Symbol, values: np.ndarray, target: np.ndarray
) -> tuple[list[float], list[np.ndarray]]:
    """Return likely sizes, and likely places: b is near 1/x in b*x, and among the values of x in x - b."""
    sizes, places = [], []
    for node in model.formula.atoms(sympy.Add, sympy.Mul):
        data, rest = node.as_independent(*model.parameters, as_Add=node.is_Add)
        used = [variable for variable in model.variables if rest.has(variable)]
        if not data.free_symbols:  # the parameter may be paired with x - c, which holds another
            data = (data if node.is_Mul else 1) * sympy.Add(*used)
        for factor, core in (term.as_coeff_Mul() for term in node.func.make_args(rest)):
            base, exponent = core.as_base_exp()
            if base != parameter or not exponent.is_Rational or not data.free_symbols:
                continue
            column = Differentiable(data, model.variables)(list(values.T))
            if not np.isfinite(column).all() or np.ptp(column) == 0:
                continue
            power = float((1 if node.is_Add else -1) / exponent)
            sizes += [
                size**power * 30 ** (power < 0) for size in (abs(column).max(), np.ptp(column))
            ]
            if node.is_Add and exponent == 1 and not used:
                places.append(np.linspace(column.min(), column.max(), len(SHARES)) / -float(factor))
            if node.is_Mul and any(phase.has(node) for phase in phases(model)):
                places += [likely_rates(column, target) ** -power] * 2
    return [size for size in sizes if 1e-300 < size < 1e300], places

"""Guess the frequencies of a model's sines and cosines, and rule out their aliases."""

from collections.abc import Callable

import numpy as np
import sympy
from sympy import Expr, Symbol

from .._arrays.gradient import Differentiable
from .._numerics.doubles import Doubles
from .model import RegressionModel, affine_terms

OVERSAMPLING = 4  # of the periodogram: bins for each row, and zeros for each bin
PEAKS, RATES = 8, 200  # the strongest peaks share as many guesses as the even spread has
SAME_VALUE = 1e-9  # of a column's range: closer values differ by rounding only


def phases(model: RegressionModel) -> set[Expr]:
    """Return the arguments of the model's sines and cosines."""
    return {wave.args[0] for wave in model.formula.atoms(sympy.sin, sympy.cos)}


def likely_rates(x: Doubles, y: Doubles) -> Doubles:
    """Return angular frequencies: the periodogram's peaks, and an even spread up to Nyquist's."""
    step = max(_least_gap(x), np.ptp(x) / (OVERSAMPLING * len(x)))
    signal = np.bincount(np.rint((x - x.min()) / step).astype(int), y - y.mean())
    length = 1 << (OVERSAMPLING * len(signal)).bit_length()  # other lengths are slow
    power = abs(np.fft.rfft(signal, length))
    peaks = 1 + np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:]))
    strongest = peaks[np.argsort(-power[peaks])[:PEAKS]] / (len(power) - 1)
    spread = np.linspace(1 / RATES, 1, RATES)
    return np.pi / step * np.concatenate([strongest.repeat(RATES // PEAKS), spread])


def folding(
    model: RegressionModel, nonlinear: list[Symbol], values: Doubles, box: Doubles, typical: Doubles
) -> Callable[[Doubles], Doubles]:
    """Return a function that brings each phase within one turn, and makes aliased points NaN.

    A wave is aliased if it turns more than half a cycle between the closest rows: on evenly spaced
    rows a slower one fits as well. If all the ``typical`` points are aliased, the user's bounds ask
    for such a wave, and none is ruled out.
    """
    symbols = [*nonlinear, *model.variables]
    waves = [Differentiable(phase, symbols) for phase in phases(model) if phase.has(*nonlinear)]
    gaps = np.diag([_least_gap(column) for column in values.T])
    closest_rows = values.min(axis=0) + np.vstack([np.zeros(values.shape[1]), gaps])
    rates = {index: _shift_rate(model, parameter) for index, parameter in enumerate(nonlinear)}
    shifts = [(index, Differentiable(rate, nonlinear)) for index, rate in rates.items() if rate]
    centres = np.nan_to_num(box.mean(axis=1), posinf=0, neginf=0).clip(*box.T)

    def fold(points: Doubles) -> Doubles:
        points = points.copy()
        for index, rate in shifts:
            period = 2 * np.pi / rate(list(points.T))
            points[:, index] -= period * np.rint((points[:, index] - centres[index]) / period)
        for wave in waves:
            phase = wave([*points.T[:, :, None], *closest_rows.T])
            points[(abs(phase - phase[:, :1]) > np.pi).any(axis=1)] = np.nan
        return points

    if np.isnan(fold(typical)).all():
        waves.clear()
    return fold


def _shift_rate(model: RegressionModel, parameter: Symbol) -> Expr | None:
    """Return the slope of the phase in a parameter that does nothing but shift one wave."""
    own = [phase for phase in phases(model) if phase.has(parameter)]
    if len(own) != 1:
        return None
    rest = model.formula.xreplace({wave(own[0]): sympy.Dummy() for wave in (sympy.sin, sympy.cos)})
    terms = affine_terms(own[0], {parameter})
    if terms is None or rest.has(parameter) or terms[parameter].has(*model.variables):
        return None
    return terms[parameter]


def _least_gap(column: Doubles) -> float:
    """Return the least difference between two values that is more than rounding."""
    gaps = np.diff(np.sort(column))
    return gaps[gaps > SAME_VALUE * np.ptp(column)].min(initial=np.ptp(column))

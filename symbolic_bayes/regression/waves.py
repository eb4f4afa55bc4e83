"""Sines and cosines in a model: each fit has endless equals, and a frequency is a needle to find."""

from collections.abc import Callable

import numpy as np
import sympy
from sympy import Expr, Symbol

from .._arrays.gradient import Differentiable
from .model import Model, affine_terms


def phases(model: Model) -> set[Expr]:
    """Return the arguments of the model's sines and cosines."""
    return {wave.args[0] for wave in model.formula.atoms(sympy.sin, sympy.cos)}


def likely_rates(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return angular frequencies: the peaks of the periodogram, and as many spread up to Nyquist's."""
    step = max(_gap(x), np.ptp(x) / (4 * len(x)))
    signal = np.bincount(np.rint((x - x.min()) / step).astype(int), y - y.mean())
    power = abs(np.fft.rfft(signal, 1 << (4 * len(signal)).bit_length()))  # other lengths are slow
    peaks = 1 + np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:]))
    strongest = peaks[np.argsort(-power[peaks])[:8]] / (len(power) - 1)
    return np.pi / step * np.concatenate([strongest.repeat(25), np.linspace(0.005, 1, 200)])


def folding(
    model: Model, curved: list[Symbol], values: np.ndarray, box: np.ndarray, typical: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function that brings each phase within one turn, and makes aliased points NaN.

    A wave is aliased if it turns more than half a cycle between the closest rows: on evenly spaced
    rows a slower one fits as well. If all the ``typical`` points are, the bounds ask for it, and it stays.
    """
    symbols = [*curved, *model.variables]
    waves = [Differentiable(phase, symbols) for phase in phases(model) if phase.has(*curved)]
    pairs = values.min(axis=0) + np.vstack(
        [np.zeros(values.shape[1]), np.diag([_gap(x) for x in values.T])]
    )
    shifts = [
        (k, Differentiable(rate, curved))
        for k, p in enumerate(curved)
        if (rate := _shift_rate(model, p))
    ]
    centres = np.nan_to_num(box.mean(axis=1), posinf=0, neginf=0).clip(*box.T)

    def fold(points: np.ndarray) -> np.ndarray:
        points = points.copy()
        for place, rate in shifts:
            period = 2 * np.pi / rate(list(points.T))
            points[:, place] -= period * np.rint((points[:, place] - centres[place]) / period)
        for wave in waves:
            phase = wave([*points.T[:, :, None], *pairs.T])
            points[(abs(phase - phase[:, :1]) > np.pi).any(axis=1)] = np.nan
        return points

    if np.isnan(fold(typical)).all():
        waves.clear()
    return fold


def _shift_rate(model: Model, parameter: Symbol) -> Expr | None:
    """Return the slope of the phase in a parameter that does nothing but shift one wave."""
    own = [phase for phase in phases(model) if phase.has(parameter)]
    if len(own) != 1:
        return None
    rest = model.formula.xreplace({wave(own[0]): sympy.Dummy() for wave in (sympy.sin, sympy.cos)})
    terms = affine_terms(own[0], {parameter})
    return (
        None
        if not terms or rest.has(parameter) or terms[parameter].has(*model.variables)
        else terms[parameter]
    )


def _gap(column: np.ndarray) -> float:
    """Return the least difference between two values that is more than rounding."""
    gaps = np.diff(np.sort(column))
    return gaps[gaps > 1e-9 * np.ptp(column)].min(initial=np.ptp(column))

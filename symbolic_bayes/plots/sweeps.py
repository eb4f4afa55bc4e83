"""The error against one or two parameters."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from sympy import Expr, Symbol, pretty
from sympy.core.alphabets import greeks

from .._inputs.numbers import exact
from ..analysis import sweep
from ..errors import InvalidInput
from ..problem import Problem
from .legends import legend
from .scene import Measure
from .style import COLOURS, DASHES, colour, literal


def _name(name: str) -> str:
    """Return a parameter's name, in Greek if it is that of a Greek letter."""
    return (
        pretty(Symbol(name), use_unicode=True)
        if name.rstrip("0123456789") in greeks
        else literal(name)
    )


def draw_sweep(problem: Problem | Expr, ax: Axes, over: object, of: Measure) -> None:
    """Draw a curve; with a second parameter, one for each of a few values, or else a map."""
    if not isinstance(over, Mapping) or len(over) not in (1, 2):
        raise InvalidInput(
            "over maps one or two parameters to their values, as in over={mu: [0, 1, 2]}"
        )
    errors = sweep(problem, {str(symbol): values for symbol, values in over.items()}, of=of)
    names = [_name(str(symbol)) for symbol in over]
    x, *others = (
        np.array([float(exact(v, "a value")) for v in np.asarray(values).flat])
        for values in over.values()
    )
    order = np.argsort(x)
    errors = errors.reshape(len(x), -1)[order]
    ax.set_xlabel(names[0])
    if errors.shape[1] > len(COLOURS) and len(x) > 1:
        rows = np.argsort(others[0])
        ax.figure.colorbar(
            ax.contourf(x[order], others[0][rows], errors.T[rows], 12, cmap="viridis"),
            ax=ax,
            label=of,
        )
        ax.set_ylabel(names[1])
        return
    for k, column in enumerate(errors.T):
        label = f"{names[1]} = {others[0][k]:g}" if others else None
        dashes, dot = DASHES[k % len(DASHES)], "o" if len(x) <= 12 else None
        ax.plot(x[order], column, color=colour(k), label=label, linestyle=dashes, marker=dot)
    ax.set_ylabel(of)
    if 0 < 1e3 * np.nanmin(errors) < np.nanmax(errors):
        ax.set_yscale("log")
    elif np.nanmin(errors) >= 0:  # a risk with rewards among its costs may be negative
        ax.set_ylim(bottom=0)
    ax.grid(alpha=0.25)
    legend(ax)

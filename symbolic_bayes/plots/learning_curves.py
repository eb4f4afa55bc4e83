"""The mean error of a trained rule against the number of samples."""

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from .._documents import significant
from ..learning import LearningCurve
from .dispatch import draw
from .legends import legend
from .style import GREY, colour


@draw.register
def _draw(curve: LearningCurve, ax: Axes) -> None:
    """Draw the exact curve down to the Bayes error, and the two approximations."""
    order, floor = curve.sizes.argsort(), float(curve.bayes_error)
    sizes, errors = curve.sizes[order], curve.errors[order]
    ax.plot(sizes, errors, "o-", markersize=4, color=colour(0), label="exact", zorder=3)
    ax.plot(sizes, curve.okamoto[order], "--", color=colour(1), label="Okamoto")
    ax.plot(sizes, curve.deev_raudys[order], ":", color=colour(2), label="Deev–Raudys")
    ax.axhline(
        floor, color=GREY, linewidth=1, label=f"Bayes error {significant(curve.bayes_error, 4)}"
    )
    margin = (errors.max() - floor) / 12
    if margin > 0:  # Okamoto's expansion need not be a probability
        ax.set_ylim(max(floor - margin, 0), errors.max() + margin)
    ax.set(xscale="log", xlabel="samples a class", ylabel="mean error")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if sizes[-1] < 1000 * sizes[0] else (1,)))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.set_title(
        f"Dimension {curve.dimension}, distance {float(curve.distance):.4g}, "
        f"{curve.covariance} covariance"
    )
    legend(ax)

"""A given rule beside the Bayes rule, with the excess shaded."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .._documents import significant
from .._exact.quantities import BASE_BITS, to_double
from .._numerics import precision
from .._questions.bayes_rules import locate_by
from .._questions.criteria import Criterion
from .._questions.evaluation import Evaluation
from .._questions.report import against_bayes
from .._solvers.line.partition import line_classes
from ..errors import InvalidInput
from ..problem import Problem
from .curves import Curves, Range
from .dispatch import draw
from .legends import TITLE_DIGITS, Handle, class_name, decision_colour, legend
from .line import MAX_STEMS, NOWHERE, draw_gains, frame
from .plane import draw_plane
from .problems import Limits, read_limits
from .scene import Scene
from .style import GREY, INK, colour, marker, stroke

EXCESS = "#D55E00"  # the last of the classes' colours to be used
HATCH = "///"
CELLS = 420  # along each side of the plane
STRIP = 0.04  # the height of a row of decisions, as a share of the axes


@draw.register
def _evaluation(found: Evaluation, ax: Axes, *, xlim: Limits = None, ylim: Limits = None) -> None:
    if found.parameters:
        names = ", ".join(map(str, found.parameters))
        raise InvalidInput(f"a picture needs numbers for {names}; evaluate the rule with those")
    if found.spec.dimension > 2:
        raise InvalidInput(
            "a rule is drawn on the line or in the plane; evaluate one on a marginal of the problem"
        )
    across, up = read_limits(xlim, "xlim"), read_limits(ylim, "ylim")
    if found.spec.is_on_line:
        _on_line(found, ax, across)
    else:
        _in_plane(found, ax, across, up)
    ax.set(title=_title(found), **({"ylim": up} if up else {}))


def _title(found: Evaluation) -> str:
    measure = Criterion.least_in(found.spec)
    title = f"{measure.capitalize()} {significant(found.risk, TITLE_DIGITS)}"
    if found.standard_error and measure is Criterion.ERROR:
        title += f" ± {found.standard_error:.1g}"
    if compared := against_bayes(found):
        title += f", against a Bayes {measure} of {significant(compared[0], TITLE_DIGITS)}"
    return title


def _decisions(found: Evaluation, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rule's likeliest decision at each point, and the Bayes rule's."""
    spec, rule = found.spec, found.tally.rule
    best = locate_by(found.bayes, list(range(spec.dimension)), columns)
    has_mass = best < len(spec.decisions)
    chances = rule.decision_probabilities(spec)
    likeliest = np.where(chances.any(axis=1), chances.argmax(axis=1), NOWHERE)
    given = np.full(len(best), NOWHERE)
    if has_mass.any():
        given[has_mass] = likeliest[rule.locator(spec)(columns[:, has_mass])]
    return given, np.where(has_mass, best, NOWHERE)


def _on_line(found: Evaluation, ax: Axes, xlim: Range | None) -> None:
    spec, count = found.spec, len(found.spec.labels)
    with precision(BASE_BITS):
        curves = Curves(line_classes(spec), list(map(to_double, spec.priors)), [], xlim)
        costs = spec.costs_in_doubles()
    x, heights = curves.x, curves.heights
    given, best = _decisions(found, x[None])
    as_stems = curves.discrete and len(x) * count <= MAX_STEMS
    for index, row in enumerate(heights):
        name = class_name(spec.labels, index)
        if as_stems:
            ax.plot(x, row, marker(index), color=colour(index), label=name, zorder=3)
        else:
            ax.plot(x, row, label=name, zorder=3, **stroke(index))
    # The areas under these two curves are the two risks.
    risks = np.vstack([costs.T @ heights, costs[:, :count].max(axis=1) @ heights])
    least, own = (risks[decided, np.arange(len(x))] for decided in (best, given))
    for low, high, tint, name in (
        (0, least, GREY, f"Bayes {Criterion.least_in(spec)}"),
        (least, own, EXCESS, "excess"),
    ):
        if as_stems:
            ax.bar(x, high - low, 0.6, low, color=tint, alpha=0.5, label=name)
        else:
            ax.fill_between(x, low, high, color=tint, alpha=0.5, linewidth=0, label=name)
    top = curves.top
    if not spec.costs.is_plain:
        crossings = x[np.flatnonzero(np.diff(best))].tolist()
        top = draw_gains(Scene(Problem.from_spec(spec)), ax, curves, crossings)
    top = 1.05 * max(top, min(own.max(), 3 * curves.top))
    frame(ax, curves, spec.variables[0])
    ax.set(ylim=(-2.6 * STRIP * top, top))
    ax.set_ylabel("prior × probability" if curves.discrete else "prior × density")
    edges = np.concatenate([[curves.low], (x[1:] + x[:-1]) / 2, [curves.high]])
    for row, (decided, name, dashes) in enumerate([(best, "Bayes", ":"), (given, "rule", "--")]):
        changes = np.flatnonzero(np.diff(decided)) + 1
        for start, stop in zip([0, *changes], [*changes, len(x)]):
            if decided[start] != NOWHERE:
                tint, foot = decision_colour(decided[start], count), row * 1.1 * STRIP
                ax.axvspan(edges[start], edges[stop], foot, foot + STRIP, color=tint, linewidth=0)
        ax.text(1.01, row * 1.1 * STRIP, name, transform=ax.transAxes, size=9, color=INK)
        inner = changes[(decided[changes] != NOWHERE) & (decided[changes - 1] != NOWHERE)]
        if len(inner):
            ax.vlines(edges[inner], 0, top, INK, ls=dashes, label=f"{name} cut-off", linewidth=1.3)
    legend(ax, {} if spec.costs.reject is None else {"reject": Patch(color=GREY)})


def _in_plane(found: Evaluation, ax: Axes, xlim: Range | None, ylim: Range | None) -> None:
    draw_plane(Scene(Problem.from_spec(found.spec)), ax, xlim, ylim)
    grid = np.array(
        np.meshgrid(*(np.linspace(*ends, CELLS) for ends in (ax.get_xlim(), ax.get_ylim())))
    )
    columns, counted = grid.reshape(2, -1).copy(), list(found.spec.classes[0].discrete_axes)
    columns[counted] = columns[counted].round()
    given, best = (decided.reshape(CELLS, CELLS) for decided in _decisions(found, columns))
    if (given != best).any():
        hatched = ax.contourf(*grid, given != best, [0.5, 1.5], colors="none", hatches=[HATCH])
        hatched.set(edgecolor=EXCESS, linewidth=0)
    for index in np.unique(given[given != NOWHERE])[1:]:
        inside = np.where(given == NOWHERE, np.nan, given == index)
        ax.contour(*grid, inside, [0.5], colors=[EXCESS], linewidths=2)
    extra: dict[str, Handle] = {
        "Bayes rule": Line2D([], [], color=INK, linewidth=1.6),
        "given rule": Line2D([], [], color=EXCESS),
        "they differ": Patch(fill=False, hatch=HATCH, edgecolor=EXCESS, linewidth=0),
    }
    legend(ax, extra)

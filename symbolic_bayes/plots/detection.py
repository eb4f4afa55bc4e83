"""A ROC curve, and a test's false alarms and misses."""

import numpy as np
import sympy
from matplotlib.axes import Axes

from .._documents import significant
from .._solvers.line.partition import line_classes
from ..detection import Roc, Test, roc
from ..errors import InvalidInput
from ..problem import Problem
from .boundaries import draw_marks, marks_of
from .curves import Curves
from .dispatch import draw
from .legends import class_name, legend
from .line import frame, shade
from .style import GREY, INK, literal, stroke


@draw.register
def _draw(result: Roc | Test, ax: Axes, *, label: str | None = None) -> None:
    """Draw a ROC, named ``label``. A test is drawn on its densities, or else on its ROC."""
    if isinstance(result, Test) and result.reduced is not None:
        result = result.reduced
    spec = result.spec
    if spec.free_symbols or (isinstance(result, Test) and not result.false_alarm.is_number):
        raise InvalidInput(
            "a picture needs numbers; give the symbols values with Problem.subs first"
        )
    if isinstance(result, Roc):
        _curve(result, ax, label)
    elif spec.is_on_line and not spec.classes[0].discrete and result.tie_probability == 0:
        _densities(result, ax)
    else:
        _curve(roc(Problem.from_spec(spec)), ax, label)
        point = f"false alarm {significant(result.false_alarm, 4)}\n"
        point += f"detection {significant(result.detection, 4)}"
        ax.plot(
            float(result.false_alarm),
            float(result.detection),
            "o",
            color=INK,
            label=point,
            clip_on=False,
        )
    legend(ax)


def _curve(curve: Roc, ax: Axes, label: str | None) -> None:
    assert curve.false_alarm is not None and curve.detection is not None  # there are no symbols
    index = sum(line.get_gid() == "roc" for line in ax.lines)
    if not index:
        ax.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1.2, label="guessing")
    name = "likelihood-ratio test" if label is None else literal(label)
    ax.plot(
        curve.false_alarm, curve.detection, label=name, gid="roc", clip_on=False, **stroke(index)
    )
    area = np.trapezoid(curve.detection, curve.false_alarm)
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="false alarm", ylabel="detection", aspect="equal")
    ax.set_title("ROC" if index else f"ROC, with area ≈ {area:.3f}")


def _densities(test: Test, ax: Axes) -> None:
    spec, marks = test.spec, [float(point) for point in test.boundaries]
    curves = Curves(line_classes(spec), [1.0, 1.0], marks, None)
    alarm = np.zeros(len(curves.x), bool)
    for interval in test.regions[spec.labels[1]].atoms(sympy.Interval):
        alarm |= (curves.x >= float(interval.start)) & (curves.x <= float(interval.end))
    mistakes = (
        (alarm, f"false alarm {significant(test.false_alarm, 4)}"),
        (~alarm, f"miss {significant(test.miss, 4)}"),
    )
    for index, (row, (where, name)) in enumerate(zip(curves.heights, mistakes)):
        ax.plot(curves.x, row, label=class_name(spec.labels, index), **stroke(index))
        shade(ax, curves.x, row, where, index, alpha=0.45, label=name)
    frame(ax, curves, spec.variables[0])
    draw_marks(ax, marks_of(marks, ax.get_xlim(), lambda k: test.boundaries[k]), curves.top)
    ax.set(ylabel="density", title=f"Detection {significant(test.detection, 4)}")

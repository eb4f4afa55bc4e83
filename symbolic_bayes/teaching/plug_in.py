"""The derivation of a fitted rule: the estimates, their Bayes rule, and what to expect of it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import sympy
from sympy import Symbol

from .._documents import Block, Formula, Label, Picture, Table, abridged, say
from .._exact.quantities import BASE_BITS
from .._inputs.tables import PointArray
from .._numerics import precision
from .._solvers.line.solution import LineSolution
from .._solvers.reporting import reported_error
from ..distributions.multivariate.normal import MultivariateNormal
from ..learning import AndersonStatistic, FittedProblem, diagonalise, self_learning_error
from ..learning.fitted import Model, Samples
from ..learning.moments import as_normal
from ..plots.drawing import Drawing
from ..problem import Problem
from . import problems
from .checks import estimated
from .estimates import estimates_of
from .lesson import Lesson, Step, lesson_of
from .line_notation import LineNotation
from .notation import ERROR, data_table
from .regions import other_boundaries, regions
from .statement import statement

MAX_AXES = 6
MAX_JUDGED = 5000  # training rows, in a kernel problem


@lesson_of.register
def lesson(problem: FittedProblem) -> Lesson:
    """Return the derivation of the plug-in rule and its error."""
    plain = Problem.from_spec(problem.spec)
    if problem.samples is None:
        return problems.lesson(problem)
    with precision(BASE_BITS):
        model, *working = (
            _kernel_steps(problem) if problem.model is Model.KDE else problems.lesson(plain).steps
        )
        opening = "The plug-in rule is the Bayes rule when the estimates are taken for the truth."
        model = replace(
            model,
            title="The fitted model",
            blocks=[opening, *model.blocks[1:-1]],
            task="Evaluate them.",
        )
        estimates = Step(
            "The estimates",
            list(estimates_of(problem)),
            "Say how to estimate the laws.",
        )
        steps = [_samples(problem, problem.samples), estimates, model, *_axes(problem), *working]
        steps = [_with_samples(step, problem) for step in steps]
        steps += _expectation(problem, problem.samples)
        return Lesson("A rule learned from samples", steps)


def _with_samples(step: Step, problem: FittedProblem) -> Step:
    """Put the picture with the samples in place of that of the fitted classes alone."""
    blocks = [Drawing(problem) if isinstance(part, Picture) else part for part in step.blocks]
    return replace(step, blocks=blocks)


def _samples(problem: FittedProblem, samples: Samples) -> Step:
    (values, indices), labelled = samples, problem.model.has_labels
    blocks: list[Block] = [
        f"Here are {len(values):,} rows{'' if labelled else ', without labels'}.",
        data_table(
            problem.variables, values, (lambda k: problem.labels[indices[k]]) if labelled else None
        ),
    ]
    if labelled:
        counts = np.bincount(indices)
        rows = abridged(len(counts), lambda k: [Label(problem.labels[k]), str(counts[k])])
        blocks.append(Table(["class", "rows"], rows))
    return Step(
        "The samples",
        [*blocks, "Estimate the classes, find the rule that they give, and judge it."],
    )


def _kernel_steps(problem: FittedProblem) -> Iterator[Step]:
    yield statement(problem.spec)
    solution = problem.solution
    if not isinstance(solution, LineSolution):
        error = reported_error(solution)
        blocks = [
            "The boundaries have no formula. By simulation,",
            estimated(float(error.value), error.standard_error),
        ]
        yield Step("The error", blocks, "Estimate the error.")
        return
    notation = LineNotation(problem.spec, solution.partition)
    words = (
        "The boundaries have no formula. Bounds on the logarithm of each density, and on its "
        "slope, isolate every point where two weighted densities cross."
    )
    points = [block for block in other_boundaries(notation) if not isinstance(block, str)]
    yield Step(
        "The regions",
        [words, *points, *regions(notation), Drawing(problem)],
        "Find the regions numerically.",
    )
    words = (
        "A kernel's mass on a region is a difference of two values of Φ. Add up those that lose."
    )
    yield Step("The error", [words, Formula(ERROR, "≈", problem.error_value(8))], "Find the error.")


def _is_plain_pair(problem: FittedProblem) -> bool:
    spec = problem.spec
    costless = spec.costs.is_plain
    return (
        len(problem.labels) == 2 and costless and not problem.parameters and 0 not in problem.priors
    )


def _axes(problem: FittedProblem) -> Iterator[Step]:
    if (
        problem.model is Model.EQUAL_MEANS
        and _is_plain_pair(problem)
        and 1 < len(problem.variables) <= MAX_AXES
    ):
        found, ratio = diagonalise(problem), Symbol("lambda")
        blocks = [
            "Whiten the first covariance, and then turn the axes until the second is diagonal. "
            "The new coordinates",
            *(Formula(name, "≈", value) for name, value in found.coordinates.items()),
            "are independent, with variance 1 in the first class, and in the second the variances",
            Formula(ratio, "≈", sympy.Tuple(*(sympy.Float(each, 6) for each in found.ratios))),
            say(
                "Each square has the weight %s. Choose %s where", 1 - 1 / ratio, Label(found.label)
            ),
            Formula(found.rule),
        ]
        yield Step(
            "Two covariances at once", blocks, "Write the rule on axes that make both diagonal."
        )


def _expectation(problem: FittedProblem, samples: Samples) -> Iterator[Step]:
    (values, indices), size = samples, len(problem.variables)
    if problem.parameters:
        return
    blocks: list[Block] = [problem.notes[-1]]
    if problem.model.has_labels and (problem.model is not Model.KDE or len(values) <= MAX_JUDGED):
        decisions = problem.solution.decide(PointArray(values))
        wrong = int(np.sum((decisions != indices) & (decisions < len(problem.labels))))
        blocks.append(
            f"The rule gets {wrong:,} of its own {len(values):,} rows wrong, which flatters it."
        )
    if _is_plain_pair(problem) and (
        problem.model is Model.SHARED or (problem.model is Model.UNLABELLED and size == 1)
    ):
        normals = map(as_normal, problem.classes)
        first, second = (law for law in normals if isinstance(law, MultivariateNormal))
        gap = np.linalg.norm(first.whitening.matrix @ (first.arrays[0] - second.arrays[0]))
        if 0 < (distance := sympy.Float(f"{gap:.4g}", 4)) < 100:
            blocks += _mean_error(problem, samples, distance)
    else:
        means = (
            "Only rows with labels can show"
            if not problem.model.has_labels
            else "Cross-validation estimates"
        )
        blocks.append(f"{means} the real error; if the truth is known, use true_error.")
    yield Step(
        "The error on new data",
        blocks,
        "Say why the rule will do worse on new data, and by how much.",
    )


def _mean_error(problem: FittedProblem, samples: Samples, distance: sympy.Float) -> list[Block]:
    rows, priors, typed = np.bincount(samples.classes), problem.priors, str(distance)
    if problem.model is Model.UNLABELLED:
        error = self_learning_error(rows.sum(), typed)
    else:
        statistic = AndersonStatistic(len(problem.variables), rows[0], rows[1], typed)
        error = statistic.error(priors, sympy.log(priors[1] / priors[0]))
    words = say(
        "The fitted means are a Mahalanobis distance of %s apart. If the true ones were, rules "
        "trained on so many rows would have the mean error",
        distance,
    )
    caution = "The fitted distance tends to be too large, so this is still hopeful."
    return [words, Formula(ERROR, "≈", error.evalf(6)), caution]

"""The Bayes rule of one problem, as a given rule for the points of another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Dummy, S
from sympy.logic.boolalg import Boolean

from .._exact.quantities import guarded, log, to_expr, total
from .._inputs.symbols import in_symbols
from .._inputs.tables import PointArray
from .._numerics.doubles import Doubles
from .._roots.tables import joined
from .._solvers.conditions import as_condition
from .._solvers.line.partition import line_classes
from .._solvers.line.solution import LineSolution
from .._solvers.solution import Solution
from .._solvers.space.events.event import QuadraticFunction, put_in
from .._solvers.space.methods.pairs.pair import NormalPair
from .._solvers.space.rule import rule_of
from .._solvers.spec import ProblemSpec
from ..distributions.multivariate.elliptical import Elliptical
from ..distributions.multivariate.normal import all_regular
from ..errors import InvalidInput
from .reading import read_rule
from .rules import (
    GivenRule,
    by_pairwise_margins,
    certain,
    log_odds_of_pairs,
    matched_axes,
    matched_decisions,
    reordered,
    tabulated,
)

MAX_COMPARED_CLASSES = 30  # each pair has a quadric


class RuleOfProblem(NamedTuple):
    """The rule of a problem. It has no answer at a point that none of its own classes can give.

    Unless it ``is_shown``, its regions are written out only if their masses need that.
    """

    solution: Solution
    is_shown: bool = True


def on_points(solution: Solution, spec: ProblemSpec) -> GivenRule:
    """Return a problem's rule as one that can only be tried on points, which costs no algebra."""
    own = solution.spec
    axes, decisions = matched_axes(own.variables, spec), matched_decisions(own.decisions, spec)
    if not {axes[k] for k in own.classes[0].discrete_axes} <= set(spec.classes[0].discrete_axes):
        raise InvalidInput(
            "a rule for counts cannot classify continuous points; give it their kind"
        )
    return GivenRule([*certain(decisions), {}], locate=partial(locate_by, solution, axes))


@read_rule.register
def _read_bayes_rule(given: RuleOfProblem, spec: ProblemSpec) -> GivenRule:
    solution, own = given.solution, given.solution.spec
    axes, decisions = matched_axes(own.variables, spec), matched_decisions(own.decisions, spec)
    rule = on_points(solution, spec)
    is_numeric = not own.free_symbols
    if is_numeric and (of_normals := _of_normals(own, decisions)):
        rule = replace(reordered(of_normals, axes), locate=rule.locate)
    has_regions = bool(rule.conditions) or solution.has_short_regions
    if isinstance(solution, LineSolution):
        # A count could fall on the very edge of a continuous rule's cell.
        is_same_kind = spec.classes[0].discrete == solution.partition.discrete
        if has_regions and is_same_kind and not spec.free_symbols:
            rule = replace(rule, mass=partial(_mass_of_cells, solution, spec))
    elif is_numeric and axes == sorted(axes) and _has_table_for(solution, spec, decisions):
        rows = [decisions.index(truth) for truth in range(len(spec.labels))]
        table = solution.confusion[rows, :].row_join(sympy.zeros(len(rows), 1))
        rule = replace(rule, mass=tabulated(sympy.ImmutableMatrix(table)))
    if has_regions and not rule.conditions and (given.is_shown or rule.mass is None):
        rule = replace(rule, conditions=_conditions(solution, axes, spec))
    return rule


def _conditions(solution: Solution, axes: list[int], spec: ProblemSpec) -> list[Boolean]:
    """Return each region in the variables of the other problem, and then what they leave."""
    own = solution.spec.variables
    renaming = {x: spec.variables[axis] for x, axis in zip(own, axes)}
    conditions = [
        in_symbols(put_in(as_condition(region, own, spec), renaming), spec.all_symbols)
        for region in solution.regions.values()
    ]
    return [*conditions, ~sympy.Or(*conditions)]


def _mass_of_cells(
    solution: LineSolution, spec: ProblemSpec, truth: int, regions: Sequence[int]
) -> sympy.Expr:
    """Return P(regions | class) straight from the edges. Cells that adjoin are one interval."""
    partition, unanswered = solution.partition, len(solution.spec.decisions)
    indices = [unanswered if index is None else index for index in partition.decision_indices]
    spans = [span for span, index in zip(pairwise(partition.edges), indices) if index in regions]
    law = line_classes(spec)[truth]
    return to_expr(guarded(total([law.mass_between(*span) for span in joined(spans)])))


def _has_table_for(solution: Solution, spec: ProblemSpec, decisions: Sequence[int]) -> bool:
    """Whether the rule was made for these very classes, so that its confusion matrix holds."""
    own = solution.spec
    if len(own.labels) != len(spec.labels) or 0 in own.priors:
        return False
    pairs = [(law, spec.classes[truth]) for law, truth in zip(own.classes, decisions)]
    if not all(type(ours) is type(theirs) for ours, theirs in pairs):
        return False
    are_equal = (
        a == b if isinstance(a, Elliptical) else a.fingerprint == b.fingerprint for a, b in pairs
    )
    return all(are_equal) and solution.is_quick


def _of_normals(own: ProblemSpec, decisions: Sequence[int]) -> GivenRule | None:
    """Return the rule in log ratios, if it compares normal classes in space two at a time."""
    if not all_regular(classes := own.classes):
        return None
    costs = rule_of(own)
    if len(classes) == 2:
        score, bands = Dummy("log_ratio"), NormalPair(classes, costs).bands
        conditions = [
            (S.true if band.low is None else sympy.Gt(score, to_expr(log(band.low))))
            & (S.true if band.high is None else sympy.Le(score, to_expr(log(band.high))))
            for band in bands
        ]
        regions = dict.fromkeys(range(len(decisions) + 1), S.false)
        regions |= {band.decision: condition for band, condition in zip(bands, conditions)}
        ratio = QuadraticFunction.of(classes[1].log_ratio(classes[0]))
        return GivenRule([*certain(decisions), {}], list(regions.values()), {score: ratio})
    gains = costs.gains
    if gains is None or 0 in own.priors or len(classes) > MAX_COMPARED_CLASSES:
        return None
    rule = by_pairwise_margins(decisions, log_odds_of_pairs(classes, gains))
    return replace(rule, outcomes=[*rule.outcomes, {}], conditions=[*rule.conditions, S.false])


def locate_by(solution: Solution, axes: list[int], columns: Doubles) -> NDArray[np.intp]:
    """Return the index of each decision, or one past the last where no class has mass."""
    own, columns = solution.spec, columns[axes]
    try:
        return solution.decide(PointArray(columns.T))
    except InvalidInput:  # some point is off every support
        pairs = zip(own.classes, own.priors)
        logs = [law.log_densities(columns) for law, prior in pairs if prior != 0]
    is_possible = np.isfinite(np.max(logs, axis=0))
    regions = np.full(len(is_possible), len(own.decisions))
    if is_possible.any():
        regions[is_possible] = solution.decide(PointArray(columns.T[is_possible]))
    return regions

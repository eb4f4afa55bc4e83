"""The steps from a checked ``Problem`` to each answer, for any kind of hypotheses.

A ``pair`` is the two classes alone: with equal priors, and no costs.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy
from sympy import Basic, Expr, Symbol

from .._exact.cases.splitting import CaseSymbols
from .._exact.containers import ByCase, stable, with_stable_constants
from .._exact.quantities import BASE_BITS, from_expr, no_closed_form, sign, to_expr
from .._numerics import precision
from .._questions.affinities import short_form, transform_of
from .._questions.measures import densities_of
from .._roots.terms import X
from .._solvers.degenerate import at_degenerate_values
from .._solvers.line.events import membership
from .._solvers.spec import ProblemSpec
from .._solvers.statistic import Reduction, reduction_of
from ..errors import InvalidInput, NoClosedForm, Undecided
from . import parametric
from .areas import area_under
from .choice import KINDS, hypotheses_of
from .goals import Target
from .hypotheses import Hypotheses
from .line import scores
from .results import ALPHA, PLAIN_LOSS, MinimaxTest, Roc, Test, rewritten
from .space_scores import on_the_line


def _regrets(spec: ProblemSpec) -> tuple[Expr, Expr]:
    """Return how much more a false alarm and a miss cost than the right decision."""
    alarm, miss = map(to_expr, spec.costs.regrets())
    if alarm.is_positive is False or miss.is_positive is False:
        raise InvalidInput(
            f"a mistake must cost more than a right decision, but the loss is {spec.costs.loss}"
        )
    return alarm, miss


def _test(spec: ProblemSpec, goal: Target, positive: list[Expr]) -> Test:
    """Return the test that meets a goal, given that some expressions in symbols are positive."""
    pair = densities_of(spec)
    if reduction := _useful_reduction(pair):
        test = _carried_back(_test(reduction.spec, goal, positive), reduction)
    else:
        test = parametric.test_for(parametric.given_positive(pair, positive), goal)
    return replace(test, spec=pair, false_alarm=test.false_alarm if goal.is_minimax else goal.size)


def neyman_pearson(spec: ProblemSpec, size: Expr) -> Test:
    """Return the most powerful test of a size."""
    return _test(spec, Target(size), [size, 1 - size])


def minimax(spec: ProblemSpec) -> MinimaxTest:
    """Return the test that makes the two risks equal, or else the greater one least."""
    loss, (alarm, miss) = spec.costs.loss or PLAIN_LOSS, _regrets(spec)

    def with_loss(test: Test) -> MinimaxTest:
        reduced = None if test.reduced is None else with_loss(test.reduced)
        return MinimaxTest(**vars(replace(test, reduced=reduced)), loss=loss)

    goal = Target((loss[1][1] - loss[0][0]) / alarm, miss / alarm)
    return with_loss(_test(spec, goal, [alarm, miss]))


def roc(pair: ProblemSpec) -> Roc:
    """Return the curve: its points if the classes are numbers, and its formula if it has one."""
    if reduction := _useful_reduction(pair):
        curve = roc(reduction.spec)
        formula = None if curve.formula is None else reduction.written_out(curve.formula)
        return replace(curve, spec=pair, formula=formula)
    alpha = _false_alarm_symbol(pair)
    assumed = parametric.given_positive(pair, [1 - alpha])

    def detection(tested: Hypotheses, *goal: Expr) -> Expr:
        return tested.roc_formula(Target(*goal))

    find_formula = partial(parametric.formula, assumed, detection, *Target(alpha))
    if pair.free_symbols:
        return Roc(pair, None, None, find_formula(), alpha)
    with precision(BASE_BITS):
        false_alarms, detections = hypotheses_of(pair).roc_points()
    formula = None
    with suppress(NoClosedForm, InvalidInput, Undecided):
        formula = find_formula()
    return Roc(pair, false_alarms, detections, formula, alpha)


def _false_alarm_symbol(spec: ProblemSpec) -> Symbol:
    taken = {symbol.name for symbol in (*spec.free_symbols, *spec.variables)}
    name = ALPHA.name
    while name in taken:
        name += "_F"
    return Symbol(name, positive=True)


def auc(pair: ProblemSpec, score: Expr | None, limit: Expr) -> Expr:
    """Return the area under the ROC of a score, or of the likelihood ratio, up to a false alarm."""
    assumed = parametric.given_positive(pair, [limit, 1 - limit])
    if score is not None:
        return parametric.formula(assumed, _score_auc, score, limit)
    if reduction := _useful_reduction(pair):
        return reduction.written_out(auc(reduction.spec, None, limit))
    with suppress(NoClosedForm, InvalidInput, Undecided):
        return _auc_from_formula(assumed, limit)
    return parametric.formula(assumed, lambda tested, size: tested.auc(size), limit)


def _score_auc(tested: Hypotheses, score: Expr, limit: Expr) -> Expr:
    line, score = on_the_line(tested.spec, score)
    return scores.auc(line, score.xreplace({line.variables[0]: X}), limit)


def _auc_from_formula(spec: ProblemSpec, limit: Expr) -> Expr:
    alpha = sympy.Dummy("alpha", positive=True)

    def job(hypotheses: Hypotheses, scope: CaseSymbols) -> Expr:
        goal = Target(alpha).substituted(scope.values)
        area = area_under(hypotheses.roc_formula(goal), goal.size, limit.xreplace(scope.values))
        if area is None:
            raise no_closed_form({alpha}, "the area under this ROC has no closed form")
        return scope.restored(area)

    tree = parametric.over_cases(parametric.given_positive(spec, [1 - alpha]), job, alpha, limit)
    parametric.require_free_of(tree, alpha)
    return parametric.joined(tree)


def bound(spec: ProblemSpec, least: bool) -> Expr:
    """Return the risk that no rule avoids, plus the Hellinger integral of the weighted regrets."""
    if reduction := _useful_reduction(spec):
        return reduction.written_out(bound(reduction.spec, least))
    priors, regrets = list(map(to_expr, spec.priors)), _regrets(spec)
    loss = spec.costs.loss or PLAIN_LOSS

    def in_one_case(hypotheses: Hypotheses, floor: Expr, null: Expr, other: Expr) -> Expr:
        if not all(sign(from_expr(weight)) for weight in (null, other)):
            return floor
        transform = transform_of(hypotheses.spec.classes)
        integral = transform.least if least else transform.at_half
        return with_stable_constants(floor + short_form(integral((null, other))))

    assumed = parametric.given_positive(densities_of(spec), [*priors, *regrets])
    formula = parametric.formula(
        assumed,
        in_one_case,
        sympy.Add(*(prior * loss[k][k] for k, prior in enumerate(priors))),
        *(prior * regret for prior, regret in zip(priors, regrets)),
    )
    return at_degenerate_values(formula, spec, lambda special: bound(special, least))


def _useful_reduction(spec: ProblemSpec) -> Reduction | None:
    """Return the problem in a sufficient statistic, unless the classes need none."""
    if any(kind.needs_no_statistic(spec) for kind in KINDS):
        return None
    reduction = reduction_of(spec)
    if reduction is None or reduction.spec.classes == spec.classes:
        return None
    return reduction


def _carried_back(test: Test, reduction: Reduction) -> Test:
    """Return a test on the statistic as one on the observations, whose regions are conditions."""
    statistic, discrete = reduction.spec.variables[0], reduction.spec.classes[0].discrete

    def as_condition(part: Basic) -> Basic:
        if isinstance(part, ByCase):
            cases = ((as_condition(own), reduction.written_out(case)) for own, case in part.args)
            return ByCase(*cases)
        if isinstance(part, sympy.Set):
            part = membership(part, discrete).xreplace({X: statistic})
        elif isinstance(part, sympy.Tuple):
            part = sympy.Or(*(sympy.Eq(statistic, point, evaluate=False) for point in part))
        with sympy.evaluate(False):  # SymPy would try to decide each comparison, slowly
            return reduction.at_the_point(part)

    carried = rewritten(test, lambda number: stable(reduction.written_out(number)), as_condition)
    return replace(carried, reduced=test)

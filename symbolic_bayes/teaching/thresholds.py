"""How a test meets its goal: its regions, the two probabilities on them, and the equation."""

import math
from collections.abc import Iterator

import sympy
from sympy import Expr, Float

from .._documents import Block, Cell, Formula, listed, say, typed
from .._exact.forms import exponential, substitute
from ..detection import MinimaxTest, Test
from ..plots.drawing import Drawing
from ..problem import Problem
from .alarms import DETECTION, FALSE_ALARM, RATES, AlarmNotation, Chain, LineAlarm, SpaceAlarm
from .lesson import Step
from .notation import is_closed, valued


def threshold_steps(test: Test, problem: Problem, logarithm: Expr | None) -> Iterator[Step]:
    """Yield the steps after the likelihood ratio, whose ``logarithm`` is given if it is short."""
    alarm = LineAlarm(test) if test.spec.is_on_line else SpaceAlarm(test, problem.solution)
    if not alarm.law:
        task = "Say what kind of region raises the alarm."
        yield Step("The regions", list(_regions(alarm)), task)
    words = (
        "The probabilities of a false alarm, %s, and of detection, %s, are the masses of the two "
        "laws where the alarm is raised. Both fall as %s rises."
    )
    chains = [alarm.probability(0), alarm.probability(1)]
    blocks: list[Block] = [*alarm.law, say(words, *RATES, alarm.k)]
    blocks += [Formula(name, *chain) for name, chain in zip(RATES, chains) if chain]
    task = "Write the probabilities of a false alarm and of detection."
    yield Step("The two probabilities", blocks, task)
    yield Step("The threshold", list(_threshold(alarm, chains, logarithm)), "Find the threshold.")
    blocks = ["Put this into the two probabilities."]
    blocks += [valued(FALSE_ALARM, test.false_alarm), valued(DETECTION, test.detection)]
    if not test.spec.free_symbols and test.detection.is_number:
        blocks.append(Drawing(test))
    yield Step("False alarm and detection", blocks, "Evaluate the two probabilities.")
    if isinstance(test, MinimaxTest):
        yield _priors(alarm, test)
    yield from alarm.check()


def _regions(alarm: AlarmNotation) -> Iterator[Block]:
    if alarm.case is not None:
        # The two laws differ only where the inequalities are strict.
        strict = {edge: edge.strict for edge in alarm.case.atoms(sympy.Ge, sympy.Le)}
        case = alarm.case.xreplace(strict)
        yield say("Suppose that %s; the other cases go in the same way.", case)
    yield say("The condition %s > %s gives regions of this form.", alarm.function("L"), alarm.k)
    for index, region in enumerate((alarm.quiet, alarm.region)):
        yield say("Decide %s for %s.", alarm.decision(index), alarm.where(region))
    if alarm.is_random:
        yield say(
            "For %s, the ratio equals the threshold, and no fixed choice will do. Raise the alarm "
            "at random, with probability %s.",
            alarm.where(alarm.tie_region),
            alarm.gamma,
        )


def _goal(test: Test, null: list[Expr], other: list[Expr]) -> Iterator[Block]:
    """Yield the equation that a test must meet, in its two probabilities if they are known."""
    if isinstance(test, MinimaxTest):
        (right, alarm), (missed, found) = test.loss

        def risks(false_alarm: Expr, detection: Expr) -> tuple[Expr, Expr]:
            return right + (alarm - right) * false_alarm, missed + (found - missed) * detection

        if all(risk.is_number for risk in test.risks) and not math.isclose(*test.risks):
            yield "No good test makes the two classes' risks equal, so make the greater least."
            return
        yield say("Ask for %s = %s: then the priors do not matter.", *risks(*RATES))
        left, goal = risks(sympy.Add(*null), sympy.Add(*other))
    else:
        left, goal = sympy.Add(*null), typed(test.false_alarm)
        yield say("Ask for %s = %s.", FALSE_ALARM, goal)
    if null and other:
        yield Formula(left, "≈" if sympy.Tuple(*null, *other).has(Float) else "=", goal)


def _priors(alarm: AlarmNotation, test: MinimaxTest) -> Step:
    (right, wrong), (missed, found) = test.loss
    words = "This is the Bayes rule for priors in the ratio %s : 1. No others give a greater risk."
    blocks: list[Block] = [say(words, alarm.k * (missed - found) / (wrong - right))]
    blocks += (
        valued(alarm.letter("q", alarm.subscript(i)), prior) for i, prior in enumerate(test.priors)
    )
    if test.has_costs:
        blocks += ["The risk is then", valued(alarm.letter("R"), test.risk)]
    return Step(
        "The least favourable priors", blocks, "For which priors is this test the Bayes rule?"
    )


def _threshold(
    alarm: AlarmNotation, chains: list[Chain], logarithm: Expr | None
) -> Iterator[Block]:
    test, crossings = alarm.test, alarm.crossings(logarithm)
    null, other = (list(chain[-1]) if chain else [] for chain in chains)
    yield from _goal(test, null, other)
    if alarm.is_random:
        yield say("This is linear in %s.", alarm.gamma)
        yield valued(alarm.gamma, test.tie_probability)
    else:
        if len(crossings) > 1:
            words = "The ratio is the same at %s, so one of these fixes the rest."
            yield say(words, listed(list(map(alarm.end, crossings))))
        yield ("Solve this." if is_closed(test.threshold) else "Solve this numerically.")
    yield from (valued(name, point) for point, name in alarm.names.items())
    chain: list[Cell] = []
    if crossings and logarithm is not None:
        at = alarm.end(crossings[-1])
        yield say("The threshold is the ratio at %s.", at)
        chain = ["=", alarm.function("L").subs(alarm.x, at)]
        if at.is_Symbol and is_closed(logarithm, 20):
            chain += ["=", exponential(substitute(logarithm, {alarm.x: at}))]
    yield valued(alarm.k, test.threshold, by=chain)

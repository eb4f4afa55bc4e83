"""The derivation of how a given rule does, and of the best linear one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from .._documents import Block, Cell, Formula, say
from .._exact.quantities import BASE_BITS, to_expr
from .._numerics import precision
from .._questions.best_linear import BestLinear
from .._questions.criteria import Criterion
from .._questions.evaluation import Evaluation
from .._questions.report import against_bayes, stated_rule
from ..errors import NoClosedForm, Undecided
from ..plots.drawing import Drawing
from .lesson import Lesson, Step, lesson_of
from .notation import ERROR, Notation, brief, confusion_table, valued
from .statement import statement

MAX_CLASSES = 4  # whose sums are written out term by term


@lesson_of.register
def lesson(found: Evaluation) -> Lesson:
    """Return the steps from a rule to its rates."""
    names, is_best = Notation(found.spec), isinstance(found.given, BestLinear)
    with precision(BASE_BITS):
        steps = [_statement(found), _rule(found, names, is_best), _masses(found, names)]
        steps += [_error(found, names), *_rates(found, names), *_comparison(found)]
    return Lesson("The best linear rule" if is_best else "A given rule", names.styled(steps))


def _statement(found: Evaluation) -> Step:
    """State the problem as usual, but for the last sentence, which says what to find."""
    usual = statement(found.spec)
    return replace(usual, blocks=[*usual.blocks[:-1], "Find how well the rule below does."])


def _rule(found: Evaluation, names: Notation, is_best: bool) -> Step:
    stated = list(stated_rule(found)) or ["The rule is too long to write, or has no formula."]
    if not is_best:
        return Step("The rule", stated, [part for line in stated for part in (line, " ")])
    if found.spec.is_on_line:
        how: list[Block] = [
            "Moving a cut-off lowers the risk until it meets a boundary of the Bayes rule. So try "
            "each of those, and the rule that always names one class, and keep the best."
        ]
    else:
        subscripts, name = (names.subscript(0), names.subscript(1)), names.alphabet.name
        weights = (names.letter("t", i) for i in subscripts)
        covariances = (sympy.MatrixSymbol(name("Sigma", i), 2, 2) for i in subscripts)
        first, second = (sympy.MatrixSymbol(name("mu", i), 2, 1) for i in subscripts)
        blend = sympy.MatAdd(*(t * covariance for t, covariance in zip(weights, covariances)))
        how = [
            "Along any direction the classes are two on the line, with a best cut-off. Anderson "
            "and Bahadur (1962) showed that the best direction has this form, in the means and "
            "covariances. Search over the ratio of the two weights, unless the covariances are "
            "proportional, when it does not matter.",
            Formula(sympy.Inverse(blend) * (second - first)),
        ]
    return Step("The rule", [*how, *stated], "Find the linear rule of least risk.")


def _probability(truth: int, decision: int, names: Notation) -> Symbol:
    row, column = str(names.subscript(truth)), str(names.subscript(decision))
    separator = "" if len(row) == len(column) == 1 else ","  # 1 and 11 would run together
    return Symbol(f"P_{row}{separator}{column}")


def _masses(found: Evaluation, names: Notation) -> Step:
    spec = found.spec
    words = "Let %s be the mass that class %s gives to the region where %s is decided."
    row, column = names.i, names.letter("j")
    blocks: list[Block] = [say(words, Symbol(f"P_{row}{column}"), row, column)]
    if found.standard_error:
        blocks.append("No formula gives these, so they are estimated by trying the rule on points.")
    elif len(spec.labels) == 2:
        mistakes = (0, 1), (1, 0)
        blocks += [valued(_probability(i, j, names), found.confusion[i, j]) for i, j in mistakes]
    if not found.parameters:
        blocks.append(confusion_table(found.confusion, names))
    return Step("The masses", blocks, "Find the probability of each decision under each class.")


def _error(found: Evaluation, names: Notation) -> Step:
    spec, count = found.spec, len(found.spec.labels)
    is_plain = spec.costs.is_plain

    def terms(cost: Callable[[int, int], Expr]) -> list[list[Expr]]:
        if count > MAX_CLASSES:
            return []
        cells = ((i, j) for i in range(count) for j in range(len(spec.decisions)))
        return [
            [to_expr(spec.priors[i]) * cost(i, j) * _probability(i, j, names) for i, j in cells]
        ]

    def is_wrong(truth: int, decision: int) -> Expr:
        return S(int(decision not in (truth, count)))

    blocks: list[Block] = [
        say("For the error %s, weigh each mistake by the prior of the true class.", ERROR),
        _summed(ERROR, found.error, terms(is_wrong)),
    ]
    if not is_plain:
        losses = terms(lambda truth, decision: to_expr(spec.cost(truth, decision)))
        blocks += [
            say("For the risk %s, weigh it by its cost too.", names.letter("R")),
            _summed(names.letter("R"), found.risk, losses),
        ]
    if found.standard_error:
        blocks.append(f"The error has a standard error of {found.standard_error:.2g}.")
    return Step(
        "The error", blocks, "Find the error." if is_plain else "Find the error and the risk."
    )


def _summed(name: Symbol, value: Expr, sums: list[list[Expr]]) -> Formula:
    steps = [part for terms in sums for part in ("=", terms)]
    if brief(value) == value and not value.is_Float:
        return valued(name, value, by=steps)
    return Formula(name, *steps, "≈", brief(value))


def _rates(found: Evaluation, names: Notation) -> Iterator[Step]:
    if len(found.spec.labels) != 2:
        return
    priors = [to_expr(prior) for prior in found.spec.priors]
    if priors[0] == priors[1]:
        priors = [S.One, S.One]

    def by_bayes(decision: int) -> Expr:
        joint = [prior * _probability(truth, decision, names) for truth, prior in enumerate(priors)]
        return joint[decision] / sympy.Add(*joint)

    rates = {
        "sensitivity": (_probability(1, 1, names), found.sensitivity),
        "specificity": (_probability(0, 0, names), found.specificity),
        "PPV": (by_bayes(1), found.ppv),
        "NPV": (by_bayes(0), found.npv),
    }
    meaning: Cell = say(
        "Call %s positive. The predictive values, which are the chances that a positive and a "
        "negative decision are right, follow by Bayes' theorem.",
        names.decision(1),
    )
    formulas = (
        _summed(Symbol(name), value, [[form]])
        for name, (form, value) in rates.items()
        if value is not S.NaN
    )
    task = "Find the sensitivity, the specificity and the two predictive values."
    yield Step("The rates of a test", [meaning, *formulas], task)


def _comparison(found: Evaluation) -> Iterator[Step]:
    measure = Criterion.least_in(found.spec)
    blocks: list[Block] = []
    if compared := against_bayes(found):
        least, excess = (number.evalf(4) for number in compared)
        words = f"No rule has less than the Bayes {measure}, %s. This one has %s more."
        blocks.append(say(words, least, excess))
    elif found.parameters:
        with suppress(NoClosedForm, Undecided):
            blocks.append(Formula(Symbol("excess"), "=", found.excess))
    if not found.parameters and found.spec.dimension <= 2:
        blocks.append(Drawing(found))
    if blocks:
        yield Step(
            "Against the Bayes rule", blocks, f"By how much does it exceed the Bayes {measure}?"
        )

"""How the evaluation of a rule prints."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import sympy
from sympy import Expr, Float, S

from .._documents import Block, Cell, Label, Table, quantities, readable, say, significant
from .._exact.computed import NumericConstant
from .._numerics.status import Status
from .._solvers.reporting import reported_error
from ..errors import NoClosedForm, Undecided
from .criteria import Criterion

if TYPE_CHECKING:
    from .evaluation import Evaluation

DIGITS, ESTIMATED_DIGITS = 8, 4
RULE_OF_THREE = 3  # with no mistake in n trials, the standard error is 1/n, and 3/n a 95% bound
MAX_CLASSES = 6  # whose confusion matrix is shown
MAX_VARIABLES = 6  # of a rule that is written out


def report(found: "Evaluation") -> Iterator[Block]:
    """Yield the rule, its rates, and how it compares with the Bayes rule."""
    spec = found.spec
    digits = ESTIMATED_DIGITS if found.standard_error else DIGITS
    yield from stated_rule(found)
    rates = rates_of(found)
    if found.standard_error:  # so that an estimate of 0 is not listed as exact
        rates = {name: Float(rate) for name, rate in rates.items()}
    yield quantities(rates, digits)
    if 2 < len(spec.decisions) <= MAX_CLASSES:
        header: list[Cell] = ["true class", *(say("decide %s", Label(d)) for d in spec.decisions)]
        rows = zip(spec.labels, found.confusion.evalf(ESTIMATED_DIGITS).tolist())
        yield Table(header, [[Label(label), *row] for label, row in rows])
    if found.standard_error and found.error.is_zero:
        bound = significant(RULE_OF_THREE * Float(found.standard_error), 1)
        yield f"The simulation found no mistake. That suggests an error below {bound}, not of 0."
    elif found.standard_error:
        yield f"These are estimates. The error has a standard error of {found.standard_error:.2g}."
    if (compared := against_bayes(found)) is not None:
        measure = Criterion.least_in(spec)
        least, excess = (significant(number, min(digits, 6)) for number in compared)
        if compared[1].is_zero:
            excess = "nothing that shows" if found.standard_error else "nothing"
        yield f"The Bayes {measure} is {least}, so this rule loses {excess}."


def stated_rule(found: "Evaluation") -> Iterator[Block]:
    """Yield the conditions of a rule, if they are short."""
    if found.spec.dimension > MAX_VARIABLES:
        return
    with suppress(NoClosedForm):
        rule = found.rule
        regions = rule if isinstance(rule, dict) else {found.spec.labels[1]: rule}
        if all(map(readable, regions.values())):
            for label, region in regions.items():
                if region in (S.true, S.false):
                    yield say(f"{'Always' if region else 'Never'} decide %s.", Label(label))
                else:
                    yield say("Decide %s where %s.", Label(label), region)


def rates_of(found: "Evaluation") -> dict[str, Expr]:
    """Return the rates that are defined, by name."""
    rates = {"error": found.error}
    if not found.spec.costs.is_plain:
        rates["risk"] = found.risk
    if len(found.spec.labels) == 2:
        rates["sensitivity"], rates["specificity"] = found.sensitivity, found.specificity
        rates["ppv"], rates["npv"] = found.ppv, found.npv
    return {name: rate for name, rate in rates.items() if rate is not S.NaN}


def against_bayes(found: "Evaluation") -> tuple[Float, Float] | None:
    """Return the least risk and the rule's excess as decimals, if they are quick to find."""
    if found.parameters or not found.bayes.is_quick:
        return None
    try:
        is_plain = found.spec.costs.is_plain
        least = reported_error(found.bayes).value if is_plain else sympy.N(found.bayes.risk)
    except Undecided:
        return None
    excess = sympy.N(found.risk, DIGITS + 6) - least
    if excess > abs(least) * 10 ** -(DIGITS + 1):
        return least, excess
    is_proved = found.status is Status.PROVED and found.bayes.status is Status.PROVED
    has_formula = is_proved and not found.excess.has(NumericConstant)
    return least, Float(sympy.N(found.excess) if has_formula else 0)

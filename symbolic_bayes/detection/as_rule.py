"""A test as a rule that ``Problem.evaluate`` can try on other classes."""

import sympy
from sympy import S

from .._inputs.symbols import in_symbols
from .._questions.reading import as_condition, read_rule
from .._questions.rules import GivenRule, certain, matched_axes, matched_decisions
from .._solvers.space.events.event import put_in
from .._solvers.spec import ProblemSpec
from .results import Test


@read_rule.register
def _read_test(test: Test, spec: ProblemSpec) -> GivenRule:
    """The alarm is raised on its region, and at random on a tie. Elsewhere it is not."""
    own = test.spec
    null, other = matched_decisions(own.labels, spec)
    variables = [spec.variables[axis] for axis in matched_axes(own.variables, spec)]
    names = dict(zip(own.variables, variables))
    alarm, tie, on_tie = (
        in_symbols(part, spec.all_symbols)
        for part in (test.regions[own.labels[1]], test.tie_region, test.tie_probability)
    )
    alarm, tie = (put_in(as_condition(part, own.variables, spec), names) for part in (alarm, tie))
    if on_tie == 0:
        return GivenRule(certain([null, other]), [~alarm, alarm])
    outcomes = [*certain([null, other]), {null: S.One - on_tie, other: on_tie}]
    return GivenRule(outcomes, [~sympy.Or(alarm, tie), alarm, tie])

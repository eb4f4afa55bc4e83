"""Values put into a condition, where they may leave one of its comparisons undefined."""

import sympy

from symbolic_bayes._solvers.space.events.event import put_in


def test_a_comparison_that_is_undefined_holds_nowhere():
    x, m = sympy.symbols("x m", positive=True)
    condition = (x < sympy.log(m) / (m - 1)) & (x > 1)
    assert put_in(condition, {m: sympy.S.One}) is sympy.false

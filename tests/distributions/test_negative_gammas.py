"""Formulas in which a gamma function is negative."""

import numpy as np
import pytest
import sympy

import symbolic_bayes as sb
from symbolic_bayes._arrays.compiler import ArrayFunction

x = sympy.Symbol("x")


@pytest.mark.parametrize(
    "formula", [2 + sympy.binomial(x, 3), 5 + sympy.gamma(x - 2), (1 - x) * sympy.binomial(x, 3)]
)
def test_logarithms_on_arrays_keep_the_sign(formula):
    logs = ArrayFunction(formula, [x]).log([np.array([1.5])])
    assert np.exp(logs) == pytest.approx([float(formula.subs(x, 1.5))], rel=1e-12)


def test_no_boundary_is_missed_in_silence():
    law = sb.Density(2 + sympy.binomial(x, 3), support=(1, 2), normalize=True)
    with pytest.raises(sb.Undecided, match="argument is negative"):
        sb.Problem([law, sb.Uniform(1, 2)]).classify(1.5)

"""Rules, points and sweeps whose names, orders or supports are not the usual ones."""

import numpy as np
import pytest
import sympy

import symbolic_bayes as sb
from symbolic_bayes._questions.criteria import Criterion

NORMALS = {"a": sb.Normal(0, 1), "b": sb.Normal(2, 1)}
HALVES = ["Binomial(n/2, 0.2)", "Binomial(n/2, 0.7)"]


def test_a_threshold_may_have_the_name_of_the_statistic():
    p = sb.Problem([sb.Exponential(1), sb.Exponential(2)]).repeated(2)
    error = p.evaluate("x1 + x2 < T").error
    (threshold,) = error.free_symbols
    assert float(error.subs(threshold, 1)) == pytest.approx((1 - 2 / np.e + 3 / np.e**2) / 2)


def test_a_record_keeps_its_labels_when_their_order_is_reversed():
    best = sb.Problem(NORMALS).best_linear()
    assert sb.Problem(dict(reversed(NORMALS.items()))).evaluate(best).error == sb.Phi(-1)


def test_numpy_truth_values_are_labels():
    p = sb.Problem({np.True_: NORMALS["b"], np.False_: NORMALS["a"]})
    assert float(p.evaluate(lambda rows: rows > 1).error) == pytest.approx(0.1587, abs=5e-3)


def test_an_empty_range_never_names_the_second_class():
    p = sb.Problem([sb.Poisson(1), sb.Poisson(2)], [0.75, 0.25])
    assert p.evaluate(sympy.Range(0)).error == sympy.Rational(1, 4)


def test_a_posterior_formula_is_zero_off_a_support():
    p = sb.Problem([sb.Uniform(0, end) for end in (1, 2, 3)])
    assert p.posterior(p.x).subs(p.x, sympy.Rational(5, 2)) == (0, 0, 1)


@pytest.mark.parametrize(("point", "expected"), [((1, 1), (1, 0)), ((1, 2), (0, 1))])
def test_a_posterior_formula_holds_on_and_off_a_singular_class(point, expected):
    p = sb.Problem([sb.MultivariateNormal([0, 0], [[1, r], [r, 1]]) for r in (1, 0)])
    assert p.posterior(p.variables).subs(dict(zip(p.variables, point))) == expected


def test_regions_of_many_observations_heed_the_supports():
    p = sb.Problem([sb.Normal(0, 1), sb.Exponential(1)]).repeated("n")
    (x,), (n,) = p.variables, p.parameters
    lead = p.regions[0].lhs.subs(n, 2).doit()
    assert lead.subs({x[1]: -1, x[2]: 1}) > 0


def test_a_long_sweep_refuses_a_count_that_is_not_whole():
    with pytest.raises(sb.InvalidInput):
        sb.sweep(sb.Problem(HALVES), {"n": range(2, 123)})


def test_a_long_sweep_takes_a_formula_that_is_whole():
    assert sb.sweep(sb.Problem(HALVES), {"n": range(2, 246, 2)})[0] == pytest.approx(0.25)


@pytest.mark.slow
def test_a_risk_is_not_padded_with_digits():
    classes = [sb.Independent([sb.Logistic(m, 1)] * 5) for m in (0, 1)]
    with pytest.raises(sb.Undecided):
        Criterion.RISK.digits(sb.Problem(classes, loss=[[0, 2], [1, 0]]).solution, 40)

"""Given rules on the line."""

import pickle

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sympy import Rational

import symbolic_bayes as sb
from symbolic_bayes import Normal, Phi, Problem
from tests.oracles.digits import assert_digits

CLINIC = Problem({"well": Normal(0, 1), "ill": Normal(2, 1)}, [0.9, 0.1])
HIT, ALARM = Phi(Rational(1, 2)), Phi(Rational(-3, 2))


@pytest.mark.parametrize(
    ("member", "wanted"),
    [
        ("sensitivity", HIT),
        ("specificity", 1 - ALARM),
        ("ppv", HIT / (HIT + 9 * ALARM)),
        ("npv", 9 * (1 - ALARM) / (9 * (1 - ALARM) + 1 - HIT)),
        ("risk", (9 * ALARM + 1 - HIT) / 10),
        ("excess", (9 * ALARM + 1 - HIT) / 10 - CLINIC.error),
    ],
)
def test_the_rates_of_a_cut_off(member, wanted):
    assert_digits(getattr(CLINIC.evaluate("x > 1.5"), member), wanted, 30)


@pytest.mark.parametrize(
    "rule",
    [
        CLINIC.x > 1.5,
        sympy.Interval(1.5, sympy.oo),
        {"ill": "x > 1.5", "well": sympy.Interval(-sympy.oo, 1.5)},
        "exp(2*x) > exp(3)",
        Problem({"ill": Normal(3, 1), "well": Normal(0, 1)}),
    ],
)
def test_the_forms_of_one_rule(rule):
    assert_digits(CLINIC.evaluate(rule).error, (9 * ALARM + 1 - HIT) / 10, 30)


@given(st.integers(-2, 12), st.sampled_from([">", ">="]))
def test_counts_mind_the_end(cut, relation):
    found = Problem([sb.Poisson(2), sb.Poisson(5)]).evaluate(f"x {relation} {cut}")
    assert float(found.sensitivity) == approx(stats.poisson(5).sf(cut - (relation == ">=")))


@pytest.mark.parametrize("cut", [-1, 0, 2, 2.5])
def test_a_symbol_for_the_cut_off_of_counts(cut):
    found = Problem([sb.Poisson(2), sb.Poisson(5)]).evaluate("x > t")
    assert float(found.sensitivity.subs("t", cut)) == approx(stats.poisson(5).sf(cut))


def test_a_far_cut_off_keeps_its_digits():
    assert_digits(CLINIC.evaluate("40 < x < 41").confusion[0, 1], Phi(-40) - Phi(-41), 30)


def test_a_grey_zone_under_an_assumption():
    problem = Problem([Normal(0, 1), Normal(2, 1)], reject=0.25)
    rule = {0: "x < s", sb.REJECT: "s <= x <= t", 1: "x > t"}
    risk = problem.evaluate(rule, assume="s < t").risk.subs({"s": 0, "t": 2})
    assert_digits(risk, Phi(-2) + (Phi(2) - Phi(0)) / 4, 30)


def test_a_predictive_value_where_some_cut_offs_flag_nobody():
    found = Problem([sb.Exponential(1), sb.Exponential(2)]).evaluate("x < t")
    assert_digits(found.ppv.subs("t", sympy.log(2)), Rational(3, 5), 30)


def test_a_randomised_test_has_its_size():
    problem = Problem([sb.Poisson(2), sb.Poisson(5)])
    test = sb.detection.neyman_pearson(problem, 0.05)
    assert_digits(problem.evaluate(test).specificity, "0.95", 30)


def test_a_rule_in_the_statistic():
    problem = Problem([sb.Exponential(1), sb.Exponential(2)]).repeated(4)
    found = problem.evaluate("(x1 + x2 + x3 + x4)/4 < 0.7")
    assert float(found.sensitivity) == approx(stats.gamma(4, scale=0.5).cdf(2.8), rel=1e-13)


def test_a_rule_in_the_statistic_of_n_observations():
    problem = Problem([Normal(0, 1), Normal(2, 1)]).repeated("n")
    assert problem.evaluate(problem.statistic > 1).error.subs(*problem.parameters, 9) == Phi(-3)


def test_a_record_pickles():
    found = CLINIC.evaluate("x > 1.5")
    assert pickle.loads(pickle.dumps(found)).ppv == found.ppv


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"well": "x < 1", "ill": "x > 1.000001"}, "gap"),
        ({"well": "x < 2", "ill": "x > 1"}, "overlap"),
        ({"well": "x < s", "ill": "x > t"}, "assume="),
        ({"well": "x < 1", "sick": "x >= 1"}, "no class 'sick'"),
        ({"well": "x < 1", sb.REJECT: "x >= 1"}, "reject="),
        ("y > 1", "variables"),
        ("weight > 1", "weight"),
        ("x + 1", "comparison"),
        ("log(x) > 0", "logarithm"),
        (1.5, "a rule is"),
        (lambda points: "ill", "one label for each row"),
        (lambda points: 1 if points > 0 else 0, "row for each point"),
        (lambda points: points, "no class"),
    ],
)
def test_bad_rules_are_refused(rule, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        CLINIC.evaluate(rule)


def test_python_sets_of_values():
    problem = Problem([sb.Bernoulli(0.25), sb.Bernoulli(0.5)])
    assert problem.evaluate({0: {0}, 1: {1}}).error == Rational(3, 8)


def test_one_point_is_a_gap_for_counts():
    with pytest.raises(sb.InvalidInput, match="gap"):
        Problem([sb.Poisson(2), sb.Poisson(5)]).evaluate({0: "x < 3", 1: "x > 3"})


def test_rates_of_a_test_need_two_classes():
    problem = Problem([Normal(mean, 1) for mean in range(3)])
    with pytest.raises(sb.InvalidInput, match="two classes"):
        _ = problem.evaluate(problem.regions).sensitivity


@pytest.mark.slow
@pytest.mark.parametrize("cut", [4, 4.5, 5, 5.5, 6])
def test_a_cut_off_at_the_end_of_a_support(cut):
    problem = Problem([sb.Binomial(5, 0.2), sb.Binomial(5, 0.7)])
    found = [problem.evaluate(f"x > {cut}").sensitivity, problem.evaluate("x > t").sensitivity]
    wanted = stats.binom(5, 0.7).sf(cut)
    assert [float(rate.subs("t", cut)) for rate in found] == approx([wanted, wanted])


@pytest.mark.slow
@pytest.mark.parametrize(("cut", "wanted"), [(-1, 1), (0, 0.7), (0.5, 0.7), (1, 0), (1.5, 0)])
def test_a_symbol_for_the_cut_off_of_two_values(cut, wanted):
    found = Problem([sb.Bernoulli(0.2), sb.Bernoulli(0.7)]).evaluate("x > t")
    assert float(found.sensitivity.subs("t", cut)) == approx(wanted)


def test_an_overlap_is_found_under_the_only_class_that_reaches_it():
    problem = sb.Problem([sb.Exponential(1), sb.Normal(0, 1), sb.Exponential(2)])
    with pytest.raises(sb.InvalidInput, match="overlap"):
        problem.evaluate({0: "x < -1", 1: "-2 < x < 1", 2: "x >= 1"})


@pytest.mark.slow
def test_the_rule_of_counts_whose_boundary_is_undefined_in_one_case():
    m = sympy.Symbol("m", positive=True)
    problem = Problem([sb.Binomial(8, 0.25), sb.Binomial(8, m / (1 + m))])
    expected = float(problem.subs(m, 2).error)
    assert float(problem.evaluate(problem).error.subs(m, 2)) == pytest.approx(expected)

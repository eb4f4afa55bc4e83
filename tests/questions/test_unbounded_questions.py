"""A mean that diverges has no finite formula, and a vast set is refused at once."""

import pytest
import sympy

import symbolic_bayes as sb


@pytest.fixture(scope="module")
def mean_risk():
    problem = sb.Problem(["Normal(0, 1)", "Normal(1, 1)"], loss=[[0, "1/c"], ["1/c", 0]])
    return problem.average({"c": "Beta(a, 2)"}, of="risk")


def test_a_mean_risk_where_it_converges(mean_risk):
    (a,) = mean_risk.free_symbols  # the mean of 1/c is (a + 1)/(a - 1)
    assert float(mean_risk.subs(a, 3)) == pytest.approx(2 * 0.308537538725987)


def test_a_mean_risk_is_not_negative_where_it_diverges(mean_risk):
    (a,) = mean_risk.free_symbols
    with pytest.raises(sb.Undecided, match="infinite"):
        mean_risk.subs(a, sympy.S.Half).evalf()


def test_a_vast_range_with_gaps_is_refused():
    with pytest.raises(sb.InvalidInput, match="separate points"):
        sb.Problem(["Poisson(1)", "Poisson(3)"]).evaluate(sympy.Range(0, 10**12, 2))

"""Points given by name, and the ends and corners of a support."""

import pytest
from scipy import stats
from sympy import Interval, Range, Symbol, exp, oo

import symbolic_bayes as sb


@pytest.mark.parametrize(("first", "second"), ["ab", "yx"])
def test_a_formula_takes_a_point_by_the_names_of_its_variables(first, second):
    law = sb.Density(f"2*exp(-{first} - 2*{second})", [first, second], Interval(0, oo) ** 2)
    assert law.pdf({second: 1, first: 0}) == 2 * exp(-2)


def test_a_difference_of_chi_squares_has_its_density_at_the_corner():
    assert sb.GeneralizedChiSquared([1, -1], 2).pdf([0, 1e-12]) == pytest.approx([0.25, 0.25])


def test_the_extreme_quantiles_of_a_support_with_symbols():
    assert sb.Binomial("n", 0.5).quantile(1).subs("n", 7) == 7
    assert sb.Truncated(sb.Exponential(1), "a").quantile(0).subs("a", 2) == 2


def test_a_discrete_support_with_symbols_is_refused():
    n = Symbol("n", integer=True, positive=True)
    with pytest.raises(sb.NoClosedForm):
        sb.Density(1 / n, "x", Range(1, n + 1)).pdf(1)


def test_a_count_of_scipy_is_moved_only_by_whole_numbers():
    with pytest.raises(sb.InvalidInput, match="whole"):
        sb.Problem([stats.zipf(2, loc=0.5), stats.zipf(3)])


def test_a_fit_holds_no_symbol():
    with pytest.raises(sb.InvalidInput, match="symbol"):
        sb.Pareto.fit([1, 2, 3], minimum="m")


def test_a_difference_of_two_squares_has_a_pole():
    assert sb.GeneralizedChiSquared([1, -1]).pdf(0) == oo

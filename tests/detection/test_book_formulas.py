"""Tests and areas in symbols, against the textbook's formula or the same problem in numbers."""

import pytest
import sympy
from scipy import integrate, stats

import symbolic_bayes as sb
from symbolic_bayes import detection
from tests.oracles.digits import assert_digits

a, b, alpha = sympy.symbols("a b alpha", positive=True)
n = sympy.Symbol("n", positive=True, integer=True)


def test_minimax_of_two_cauchy_scales():
    test = detection.minimax(sb.Problem([sb.Cauchy(0, a), sb.Cauchy(0, b)], assume=a < b))
    assert_digits(test.miss.subs({a: 1, b: 3}), sympy.Rational(1, 3), 25)


def test_the_area_for_shifted_laplace_laws():
    area = detection.auc(sb.Problem([sb.Laplace(0, b), sb.Laplace(a, b)]))
    assert sympy.simplify(area - 1 + (1 + a / b / 2) * sympy.exp(-a / b) / 2) == 0


def test_the_area_where_the_supports_differ():
    area = detection.auc(sb.Problem([sb.Uniform(0, 2), sb.Exponential(1)]))
    assert area.doit() == (1 + 3 * sympy.exp(-2)) / 2


@pytest.mark.slow
@pytest.mark.parametrize(("first", "second"), [(2, 5.5), (5, 2), (0.01, 3)])
def test_a_symbolic_poisson_null(first, second):
    problem = sb.Problem([sb.Poisson(a), sb.Poisson(b)])
    power = detection.neyman_pearson(problem, alpha).detection
    wanted = detection.neyman_pearson(problem.subs({a: first, b: second}), 0.05).detection
    assert_digits(power.subs({a: first, b: second, alpha: 0.05}), wanted, 12)


@pytest.mark.parametrize("trials", [2, 30])
def test_a_symbolic_binomial_null(trials):
    problem = sb.Problem([sb.Binomial(n, a), sb.Binomial(n, b)], assume=a < b)
    values = {n: trials, a: 0.4, b: 0.7}
    power = detection.neyman_pearson(problem, 0.05).detection
    assert_digits(
        power.subs(values), detection.neyman_pearson(problem.subs(values), 0.05).detection, 12
    )


def test_a_symbolic_quantile_of_a_count_lambdifies():
    quantile = sympy.lambdify([a, alpha], sb.Poisson(a).quantile(alpha))
    assert list(quantile(7.5, [0.1, 0.9])) == list(stats.poisson(7.5).ppf([0.1, 0.9]))


@pytest.mark.slow
def test_the_area_of_a_score_for_rice_laws():
    null, other = stats.rice(1), stats.rice(2, scale=1.25)
    wanted = integrate.quad(lambda x: null.pdf(x) * other.sf(x), 0, 15, epsabs=1e-13)[0]
    assert_digits(detection.auc(sb.Problem([null, other]), score="x"), wanted, 10)

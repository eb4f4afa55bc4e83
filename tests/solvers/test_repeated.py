"""Repeated observations, against the textbook's formulas and against simulation."""

import pickle

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Rational, sqrt

import symbolic_bayes as sb
from tests.oracles.digits import assert_all_digits

n = sympy.Symbol("n", positive=True, integer=True)
a, b = sympy.symbols("a b", positive=True)
PAIRS = {
    "normal means": (sb.Normal, stats.norm, [(0, 2), (1, 2)], [(0, 2), (1, 2)]),
    "normal variances": (sb.Normal, stats.norm, [(1, 1), (1, 2)], [(1, 1), (1, 2)]),
    "lognormal": (sb.LogNormal, stats.lognorm, [(0, 1), (0, 2)], [(1,), (2,)]),
    "laplace": (sb.Laplace, stats.laplace, [(1, 1), (1, 2)], [(1, 1), (1, 2)]),
    "gumbel": (sb.Gumbel, stats.gumbel_r, [(2, 0), (2, 1)], [(0, 2), (1, 2)]),
    "gamma": (sb.Gamma, stats.gamma, [(2.5, 1), (2.5, 1.5)], [(2.5, 0, 1), (2.5, 0, 1.5)]),
    "inverse gamma": (sb.GammaInverse, stats.invgamma, [(3, 1), (3, 2)], [(3, 0, 1), (3, 0, 2)]),
    "wald means": (sb.GaussianInverse, stats.invgauss, [(1, 1), (2, 1)], [(1,), (2,)]),
    "wald shapes": (sb.GaussianInverse, stats.invgauss, [(2, 1), (2, 4)], [(2,), (0.5, 0, 4)]),
    "weibull": (sb.Weibull, stats.weibull_min, [(1, 3), (1.2, 3)], [(3, 0, 1), (3, 0, 1.2)]),
    "rayleigh": (sb.Rayleigh, stats.rayleigh, [(1,), (1.5,)], [(0, 1), (0, 1.5)]),
    "maxwell": (sb.Maxwell, stats.maxwell, [(1,), (1.5,)], [(0, 1), (0, 1.5)]),
    "nakagami": (sb.Nakagami, stats.nakagami, [(2, 1), (2, 4)], [(2, 0, 1), (2, 0, 2)]),
    "pareto shapes": (sb.Pareto, stats.pareto, [(2, 1), (2, 3)], [(1, 0, 2), (3, 0, 2)]),
    "pareto minima": (sb.Pareto, stats.pareto, [(1, 2), (1.2, 2)], [(2, 0, 1), (2, 0, 1.2)]),
    "beta": (sb.Beta, stats.beta, [(2, 1), (4, 1)], [(2, 1), (4, 1)]),
    "mirrored beta": (sb.Beta, stats.beta, [(1, 2), (1, 4)], [(1, 2), (1, 4)]),
    "uniform tops": (sb.Uniform, stats.uniform, [(1, 3), (1, 4)], [(1, 2), (1, 3)]),
    "uniform bottoms": (sb.Uniform, stats.uniform, [(0, 3), (1, 3)], [(0, 3), (1, 2)]),
    "uniform widths": (sb.Uniform, stats.uniform, [(-1, 3), (-2, 4)], [(-1, 4), (-2, 6)]),
    "bernoulli": (sb.Bernoulli, stats.bernoulli, [(0.3,), (0.6,)], [(0.3,), (0.6,)]),
    "binomial": (sb.Binomial, stats.binom, [(3, 0.3), (3, 0.5)], [(3, 0.3), (3, 0.5)]),
    "poisson": (sb.Poisson, stats.poisson, [(1,), (2,)], [(1,), (2,)]),
    "geometric": (sb.Geometric, stats.geom, [(0.3,), (0.5,)], [(0.3,), (0.5,)]),
    "failures": (sb.NegativeBinomial, stats.nbinom, [(2, 0.3), (2, 0.5)], [(2, 0.3), (2, 0.5)]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PAIRS)
def test_the_statistic_keeps_the_error_and_the_rule(name):
    family, peer, ours, theirs = PAIRS[name]
    problem = sb.Problem([family(*row) for row in ours], [0.4, 0.6]).repeated(3)
    laws, rng = [peer(*row) for row in theirs], np.random.default_rng(0)
    points = np.concatenate([law.rvs((size, 3), rng) for law, size in zip(laws, (16000, 24000))])
    density = [law.pmf if problem.classes[0].discrete else law.pdf for law in laws]
    weighted = np.array([q * f(points).prod(axis=1) for q, f in zip((0.4, 0.6), density)])
    mistakes = weighted.min(axis=0) / weighted.sum(axis=0)
    assert float(problem.reduced.error) == pytest.approx(mistakes.mean(), abs=0.005)
    statistic = sympy.lambdify(problem.variables, problem.statistic, "numpy")(*points.T)
    assert np.mean(problem.reduced.classify(statistic) == weighted.argmax(axis=0)) == 1


def test_the_mean_of_n_normals():
    problem = sb.Problem([sb.Normal(0, b), sb.Normal(a, b)]).repeated(n)
    assert problem.error == sb.Phi(-a * sqrt(n) / (2 * b))
    assert problem.boundaries == (a / 2,)
    assert problem.parameters == (a, b, n)


def test_a_count_given_later_lists_the_observations():
    general = sb.Problem([sb.Exponential(1), sb.Exponential(2)]).repeated(n)
    listed = general.subs({n: 4})
    assert listed.variables == sympy.symbols("x1:5")
    assert_all_digits([listed.reduced.error], [general.error.subs(n, 4)], 25)


def test_a_billion_observations():
    problem = sb.Problem([sb.Normal(0, 1), sb.Normal(Rational(1, 10**4), 1)]).repeated(10**9)
    assert float(problem.error_value()) == pytest.approx(stats.norm.cdf(-(10**0.5) / 2), rel=1e-14)
    with pytest.raises(sb.InvalidInput, match="reduced"):
        problem.classify([0.0, 1.0])


def test_the_rule_in_the_observations():
    problem = sb.Problem([sb.Exponential(1), sb.Exponential(2)]).repeated(n)
    (x,) = problem.variables
    values = {x[1]: 1, x[2]: 3}
    equation = problem.boundary_equation(0, 1).lhs.subs(n, 2).doit()
    assert equation.subs(values) == 4 - 2 * sympy.log(2)
    assert problem.regions[0].subs(n, 2).doit().subs(values) == sympy.true


def test_observations_of_several_coordinates():
    shape = sympy.Matrix([[2, 1], [1, 2]])
    problem = sb.Problem([sb.MultivariateNormal(mean, shape) for mean in ([0, 0], [2, 2])])
    expected = sb.Phi(-sqrt(n * Rational(8, 3)) / 2)
    assert_all_digits([problem.repeated(n).error.subs(n, 3)], [expected.subs(n, 3)], 25)
    assert_all_digits([problem.repeated(3).error_value(25)], [expected.subs(n, 3)], 24)


def test_a_subclass_with_its_own_density_has_no_borrowed_statistic():
    class Heavy(sb.Normal):
        def law(self, x):
            return sb.Cauchy.law(sb.Cauchy(self.mean, self.sd), x)

    with pytest.raises(sb.NoClosedForm, match="value to n"):
        _ = sb.Problem([Heavy(0, 1), Heavy(1, 1)]).repeated(n).error


@pytest.mark.parametrize("count", [0, -1, 2.5, -n])
def test_a_bad_count_is_refused(count):
    with pytest.raises(sb.InvalidInput, match="number of observations"):
        sb.Problem([sb.Normal(0, 1), sb.Normal(1, 1)]).repeated(count)


def test_pickling():
    problem = sb.Problem([sb.Poisson(1), sb.Poisson(2)]).repeated(n)
    assert problem.reduced.parameters == (n,)
    assert pickle.loads(pickle.dumps(problem)).error == problem.error


x = sympy.Symbol("x", real=True)
HALF_LINE = 0, sympy.oo
# A class with one parameter, and a family whose classes have the same error.
DISGUISED = {
    "power": (lambda t: sb.Density(t * x ** (t - 1), support=(0, 1)), sb.Exponential),
    "lomax": (lambda t: sb.Density(t / (1 + x) ** (t + 1), support=HALF_LINE), sb.Exponential),
    "erlang": (
        lambda t: sb.Density(t**2 * x * sympy.exp(-t * x), support=HALF_LINE),
        lambda t: sb.Gamma(2, t),
    ),
    "normal": (
        lambda t: sympy.exp(-((x - t) ** 2) / 2) / sqrt(2 * sympy.pi),
        lambda t: sb.Normal(t, 1),
    ),
    "laplace": (lambda t: sympy.exp(-abs(x) / t) / (2 * t), sb.Exponential),
    "moved": (lambda t: 2 * sb.Rayleigh(t) + 1, sb.Rayleigh),
    "scaled": (lambda t: t * sb.Exponential(1) - 1, sb.Exponential),
    "moved count": (lambda t: sb.Poisson(t) + 1, sb.Poisson),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", DISGUISED)
def test_a_typed_or_moved_class_has_the_statistic_of_its_family(name):
    ours, theirs = (sb.Problem([law(2), law(3)]).repeated(n).error for law in DISGUISED[name])
    assert_all_digits([ours.subs(n, 5)], [theirs.subs(n, 5)], 25)


def test_classes_on_opposite_sides_do_not_share_a_square():
    with pytest.raises(sb.NoClosedForm):
        sb.Problem([-sb.Rayleigh(1), sb.Rayleigh(2)]).repeated(n).error  # noqa: B018


def test_a_typed_formula_of_the_wrong_mass_is_refused():
    with pytest.raises(sb.InvalidInput, match="mass"):
        sb.Problem([sb.Density(a * x**a, support=(0, 1)), sb.Uniform(0, 1)]).repeated(n)


@pytest.mark.slow
def test_the_tail_of_a_gamma_sum_has_cramers_exponent():
    assert sympy.limit(-sympy.log(sb.GammaQ(n, 2 * n)) / n, n, sympy.oo) == 1 - sympy.log(2)


def test_an_estimate_for_more_observations_than_can_be_listed_is_the_inverted_error():
    problem = sb.Problem([sb.Logistic(0, 1), sb.Logistic("1/100", 1)]).repeated(20_000)
    value, standard_error = problem.error_estimate()
    fisher_information = 20_000 / 3
    normal_limit = stats.norm.cdf(-np.sqrt(fisher_information) / 200)
    assert value == pytest.approx(normal_limit, rel=1e-4)
    assert standard_error == 0


def test_the_one_coordinate_that_differs_is_a_statistic():
    m = sympy.Symbol("m", positive=True)
    classes = [sb.Independent([sb.Exponential(rate), sb.Normal(0, 1)]) for rate in (1, m)]
    problem = sb.Problem(classes)
    assert problem.statistic == problem.variables[0]
    assert sb.detection.auc(problem).subs(m, 3) == Rational(3, 4)


def test_both_counts_of_observations_of_observations_are_positive():
    problem = sb.Problem(["Normal(0, 1)", "Normal(2, 1)"]).repeated("n").repeated("m")
    m, n = problem.parameters
    assert problem.error == sb.Phi(-sqrt(m) * sqrt(n))

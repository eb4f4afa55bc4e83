"""Means that have no closed form, and laws that are refused."""

import pickle

import mpmath as mp
import numpy as np
import pytest
import sympy
from scipy import integrate, special, stats
from sympy import sqrt

import symbolic_bayes as sb
from symbolic_bayes import Normal, Problem, Uniform

g, t = sympy.symbols("g t", positive=True)
a, q = sympy.symbols("a q")
LINK = Problem([Normal(-sqrt(2 * g), 1), Normal(sqrt(2 * g), 1)])
SHIFT = Problem([Normal(0, 1), Normal(a, 1)])
SCREEN = Problem([Normal(0, 1), Normal(a, 1)], [q, 1 - q])


def close(truth, rel=1e-13):
    return pytest.approx(float(truth), rel=rel, abs=0)


def screen(shift, prior):
    cut = shift / 2 + np.log(prior / (1 - prior)) / shift
    return prior * special.ndtr(-cut) + (1 - prior) * special.ndtr(cut - shift)


def rician(nu):
    """Craig's form of Phi(-a/2), through the generating function of a**2."""

    def integrand(angle):
        s = 1 / (4 * mp.sin(angle) ** 2)
        return mp.exp(-(nu**2) / 2 * (s / (1 + s) - mp.mpf(1) / 5)) / (1 + s)

    return mp.quad(integrand, mp.linspace(0, mp.pi / 2, 9)) * mp.exp(-mp.mpf(nu**2) / 10) / mp.pi


@pytest.mark.slow
@pytest.mark.parametrize("nu", [2, 100])
def test_rician_fading_to_many_digits_however_small(nu):
    with mp.workdps(35):
        assert abs(SHIFT.average({a: sb.Rice(nu, 1)}).evalf(30) / rician(nu) - 1) < 1e-27


@pytest.mark.slow
def test_a_prior_at_which_the_boundaries_vanish():
    problem = Problem([Normal(0, 1), Normal(2, 1.5)], [q, 1 - q])
    with mp.workdps(30):
        error, edge = sympy.lambdify(q, problem.error, "mpmath"), 1 / (1 + 1.5 * mp.exp("1.6"))
        truth = mp.quad(lambda p: 12 * p * (1 - p) ** 2 * error(p), [0, edge, 1])
        assert abs(problem.average({q: sb.Beta(2, 3)}).evalf(25) / truth - 1) < 1e-24


@pytest.mark.slow
def test_a_symbol_that_is_left_over():
    mean = SHIFT.average({a: sb.Rice(t, 1)})
    assert mean.free_symbols == {t}
    assert str(mean).startswith("Integral(")
    assert float(mean.subs(t, 2.0)) == close(rician(2))
    assert float(pickle.loads(pickle.dumps(mean)).subs(t, 2)) == close(rician(2))
    assert sympy.lambdify(t, mean)(np.array([2.0]))[0] == close(rician(2))
    assert mean.subs(t, -1) is sympy.nan
    with pytest.raises(sb.NoClosedForm, match="differentiate"):
        mean.diff(t)


@pytest.mark.slow
def test_a_law_whose_parameter_is_drawn():
    mean = LINK.average({g: sb.Exponential(1 / t), "t": sb.LogNormal(2, 1)})
    truth = mp.quad(lambda z: mp.npdf(z) * (1 - (1 + mp.exp(-2 - z)) ** -0.5) / 2, [-12, -2, 2, 12])
    assert float(mean) == close(truth)


@pytest.mark.slow
def test_a_count_whose_rate_is_drawn():
    twice = SHIFT.average({a: sb.Poisson(t), t: sb.Gamma(3, 1)})
    counts = np.arange(200)
    assert float(twice) == close(stats.nbinom(3, 0.5).pmf(counts) @ special.ndtr(-counts / 2))


def test_a_count_whose_error_lies_far_from_its_peak():
    counts = np.arange(600)
    truth = stats.poisson(200).pmf(counts) @ special.ndtr(-counts / 2)
    assert float(SHIFT.average({a: sb.Poisson(200)})) == close(truth, 1e-11)


def test_a_random_number_of_observations():
    looks = Problem([Normal(0, 1), Normal(1, 1)]).repeated("n")
    counts = np.arange(1, 400)
    truth = stats.geom(0.2).pmf(counts) @ special.ndtr(-np.sqrt(counts) / 2)
    assert float(looks.average({"n": stats.geom(0.2)})) == close(truth)


@pytest.mark.slow
def test_an_error_that_has_no_formula():
    problem = Problem([sb.Logistic(0, 1), Normal(g, 1)])
    nodes, weights = np.polynomial.legendre.leggauss(30)
    truth = weights @ sb.sweep(problem, {g: nodes + 2}) / 2
    assert float(problem.average({g: Uniform(1, 3)})) == close(truth)


@pytest.mark.slow
def test_no_formula_and_a_law_far_wider_than_the_classes():
    problem = Problem([sb.Poisson(0), sb.Poisson(g)])
    assert float(problem.average({g: sb.Exponential(1e-12)})) == close(0.5 / (1e12 + 1))


@pytest.mark.slow
@pytest.mark.parametrize("loss", [None, [[0, 1], [2, 0]]])
def test_counts_whose_boundary_steps(loss):
    problem = Problem([sb.Poisson(1), sb.Poisson(g)], loss=loss)
    odds = 1 if loss is None else 2

    def edge(k):
        return mp.findroot(lambda x: mp.log(odds) + 1 - x + k * mp.log(x), 40)

    def error(x):
        cut = int(mp.floor((x - 1 - mp.log(odds)) / mp.log(x))) + 1
        return (mp.gammainc(cut, 0, 1) + mp.gammainc(cut, x)) / mp.gamma(cut) / 2

    edges = [x for x in map(edge, range(2, 6)) if 3 < x < 9]
    assert float(problem.average({g: Uniform(3, 9)})) == close(mp.quad(error, [3, *edges, 9]) / 6)


@pytest.mark.slow
def test_two_symbols():
    truth, _ = integrate.dblquad(
        lambda x, p: screen(x, p) * stats.beta._pdf(p, 2, 3) / 2, 0, 1, 1, 3, epsabs=1e-12
    )
    assert float(SCREEN.average({q: sb.Beta(2, 3), a: Uniform(1, 3)})) == close(truth, 1e-10)


@pytest.mark.slow
def test_three_symbols():
    laws = {q: Uniform(0.2, 0.4), a: Uniform(1, 3), g: Uniform(1, 2)}
    nodes, weights = np.polynomial.legendre.leggauss(20)
    prior, shift, gain = np.meshgrid(0.3 + nodes / 10, 2 + nodes, 1.5 + nodes / 2)
    truth = screen(shift * gain, prior) @ weights @ weights @ weights / 8
    assert float(SCREEN.subs(a, a * g).average(laws)) == close(truth, 1e-9)


@pytest.mark.parametrize(
    ("problem", "laws", "message"),
    [
        (LINK, {g: Normal(0, 1)}, "g >= 0 fails"),
        (SCREEN, {q: Uniform(0, 2)}, "1 - q > 0 fails"),
        (SCREEN, {q: sb.Exponential(t)}, "1 - q > 0 fails"),
        (Problem(["Normal(0, 1)", "Normal(0, s)"]), {"s": sb.Poisson(3)}, "not valid"),
        (Problem(["Binomial(n, 0.2)", "Binomial(n, 0.5)"]), {"n": "Gamma(2, 1)"}, "whole n"),
        (
            Problem(["Normal(a, 1)", "Normal(b, 1)"], assume="a < b"),
            {"a": Uniform(0, 2), "b": Uniform(1, 3)},
            "a < b fails",
        ),
        (LINK, {"k": Uniform(0, 1)}, "k is not a parameter"),
        (LINK, {g: sb.Exponential(g)}, "depends on that symbol itself"),
        (LINK, {g: sb.MultivariateNormal([0, 0], sympy.eye(2))}, "2 coordinates"),
        (LINK, {g: [1, 2]}, "needs a law"),
        (LINK, {g: {1: 0.5, 2: 0.6}}, "add up"),
        (LINK, sb.Exponential(1), "takes a mapping"),
    ],
)
def test_refusals(problem, laws, message):
    with pytest.raises(sb.InvalidInput, match=message):
        problem.average(laws)


@pytest.mark.slow
def test_an_error_whose_steps_are_ceilings():
    def error(rate):
        return stats.poisson.pmf(np.arange(40), [[rate], [2 * rate]]).min(axis=0).sum() / 2

    expected, _ = integrate.quad(error, 0.5, 1.5, points=[np.log(2), np.log(4)])
    mean = Problem([sb.Poisson(2 * a), sb.Poisson(a)]).average({a: Uniform(0.5, 1.5)})
    assert float(mean) == pytest.approx(expected, rel=1e-10)

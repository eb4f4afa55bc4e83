"""What exported code accepts, and the classes and problems that need no code of their own."""

import math

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb
from symbolic_bayes._exact.functions import portable
from tests.oracles.running import LANGUAGES, places, run, run_script

OCTAVE, R = LANGUAGES[2:]
UNIT = [[1, 0], [0, 1]]


def in_python(problem):
    module = {}
    exec(sb.export(problem, "python"), module)
    return module


@pytest.mark.slow
@pytest.mark.parametrize("language", [OCTAVE])
def test_octave_takes_integer_and_single_parameters(language, tmp_path):
    lines = [
        "[found, ends] = classify(int8([1, 2]), int32(3), single(1));",
        "printf('%.17g ', found, ends);",
    ]
    problem = sb.Problem(["Normal(0, 1)", "Normal(m, s)"])
    assert run_script(problem, language, tmp_path, lines) == [[0, 1, 1.5]]


def test_python_takes_numpy_integers_and_singles():
    module = in_python(sb.Problem(["Normal(0, 1)", "Normal(m, s)"]))
    assert module["boundaries"](np.int8(100), np.float32(1.5)) == module["boundaries"](100.0, 1.5)


@pytest.mark.slow
@pytest.mark.parametrize("language", [R])
def test_r_takes_a_data_frame_of_one_column(language, tmp_path):
    lines = ["cat(classify(data.frame(length = c(1, 2)), 3L))"]
    problem = sb.Problem(["Normal(0, 1)", "Normal(m, 1)"])
    assert run_script(problem, language, tmp_path, lines) == [[0, 1]]


@pytest.mark.parametrize("language", [R])
def test_r_matches_columns_by_name(language, tmp_path):
    classes = [sb.MultivariateNormal(mean, UNIT) for mean in ([0, 0], [4, 0])]
    problem = sb.Problem(classes, variables=[sympy.Symbol("leaf size"), "age"])
    lines = [
        "cat(classify(data.frame(age = c(9, 0), 'leaf size' = c(0, 9))), '')",
        "cat(classify(c(age = 9, 'leaf size' = 0)), classify(c(9, 0)), '')",
        "cat(tryCatch(classify(data.frame(age = 1, other = 2)), error = function(e) -9))",
    ]
    assert run_script(problem, language, tmp_path, lines) == [[0, 1, 0, 1, -9]]


def test_assumptions_and_declared_signs_are_checked():
    b = sympy.Symbol("b", positive=True)
    module = in_python(sb.Problem([sb.Normal("a", 1), sb.Normal(b, 1)], assume="a < b"))
    found = [module["classify"](5, *values) for values in [(0, 1), (2, 1), (-2, -1)]]
    assert found == [1, -1, -1]


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES[:2])
@pytest.mark.parametrize("dof", [3, "n"])
def test_student_classes(dof, language, tmp_path):
    shapes = UNIT, [[2, 0.5], [0.5, 1]]
    problem = sb.Problem([sb.MultivariateT([k, 0], shapes[k], dof) for k in range(2)])
    points = np.random.default_rng(0).normal(0, 3, (60, 2))
    logs = [stats.multivariate_t([k, 0], shapes[k], 3).logpdf(points) for k in range(2)]
    found = run(problem, language, tmp_path, points, [[3] * len(problem.parameters)])
    assert found == [np.argmax(logs, axis=0).tolist()]


@pytest.mark.parametrize("second", [UNIT, [[1, 0], [0, 2]]])
def test_means_that_round_to_one_double(second):
    far = 10**18
    classes = sb.MultivariateNormal([far, 0], UNIT), sb.MultivariateNormal([far + 50, 0], second)
    classify = in_python(sb.Problem(classes))["classify"]
    assert [classify([float(far + step), 0]) for step in (-1280, 0, 1280)] == [0, 0, 1]


@pytest.mark.parametrize("order", [0, 0.5, 7, 300])
@pytest.mark.parametrize("z", [1e-30, 0.01, 3, 1e4])
def test_bessel_k(order, z):
    expected = float(mpmath.log(mpmath.besselk(order, z)))
    assert portable.log_bessel_k(order, z) == pytest.approx(expected, rel=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_density_with_bessel_k(language, tmp_path):
    problem, points = sb.Problem(["besselk(0, abs(x))/pi", "Normal(m, 1)"]), np.arange(-6.1, 9)
    assert run(problem, language, tmp_path, points, [[1]]) == [places(problem.subs("m", 1), points)]


def test_repeated_observations_are_exported_in_their_statistic():
    problem = sb.Problem(["Normal(0, 1)", "Normal(1, 1)"], [0.25, 0.75]).repeated("n")
    assert in_python(problem)["boundaries"](n=4) == pytest.approx([0.5 - math.log(3) / 4])
    assert "'T' = 'Sum(" in sb.export(problem, "c")


def test_a_users_own_family():
    class ExportedLomax(sb.Family):
        shape: sb.Positive

        def law(self, x):
            sf = (1 + x) ** -self.shape
            return sb.DensityPiece((0, sympy.oo), self.shape * sf / (1 + x), 1 - sf, sf)

    classify = in_python(sb.Problem([ExportedLomax("a"), sb.Gamma(3, 1)]))["classify"]
    points = np.linspace(0.1, 30, 50)
    expected = stats.gamma(3).pdf(points) > stats.lomax(2).pdf(points)
    assert [classify(x, 2) for x in points] == expected.tolist()


def test_observations_of_a_mixture_of_counts_must_be_whole():
    counts = [sb.Independent([sb.Poisson(rate), sb.Poisson(rate + 1)]) for rate in (1, 2, 5, 6)]
    problem = sb.Problem([sb.Mixture(counts[:2]), sb.Mixture(counts[2:])]).repeated(2)
    points = [0.5, 1, 1, 1], [1, 1, 1, 1], [6, 6, 6, 6]
    assert list(map(in_python(problem)["classify"], points)) == [-1, 0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_in_space_a_lone_class_wins_where_its_logarithm_overflows(language, tmp_path):
    firsts = sb.Gumbel(scale=1, location=0), sb.Exponential(1)
    problem = sb.Problem([sb.Independent([first, sb.Poisson(1)]) for first in firsts])
    points = [[-1000, 0], [-1000, 0.5], [-1000, -1], [0.1, 0]]
    assert run(problem, language, tmp_path, points) == [[0, -1, -1, 1]]


def test_lambda_is_spelt_in_full():
    problem = sb.Problem([sb.Poisson(1), sb.Poisson(sympy.Symbol("λ"))])
    assert "classify(x, lambda_)" in sb.export(problem, "matlab")

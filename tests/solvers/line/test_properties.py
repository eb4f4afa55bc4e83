"""What must hold for any one-dimensional problem."""

import random

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symbolic_bayes as sb
from tests.oracles.dense_scan import check_against_scan, random_problem
from tests.oracles.digits import assert_digits
from tests.oracles.extremes import check_extreme, extreme_problem
from tests.oracles.random_formulas import check_against_sums, random_formulas

SEEDS = st.integers(0, 10**6)
x = sympy.Symbol("x")


@pytest.mark.slow
@settings(max_examples=80)
@given(SEEDS, st.sampled_from([1, 1, 1e-9, 1e9]))
def test_random_pairs_agree_with_a_dense_scan(seed, scale):
    arguments, truth = random_problem(random.Random(seed), scale=scale)
    check_against_scan(sb.Problem(*arguments), truth)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{"discrete": True}, {"mixtures": 0.7}, {"typed": 1}, {"count": 6}], ids=str
)
@settings(max_examples=10)
@given(seed=SEEDS)
def test_other_kinds_agree_with_a_dense_scan(options, seed):
    arguments, truth = random_problem(random.Random(seed), **options)
    check_against_scan(sb.Problem(*arguments), truth)


@pytest.mark.slow
@given(SEEDS, st.permutations(range(3)), st.booleans())
def test_relabelling_keeps_the_error(seed, order, discrete):
    (classes, priors), _ = random_problem(random.Random(seed), count=3, discrete=discrete)
    shuffled = sb.Problem([classes[k] for k in order], [priors[k] for k in order])
    assert_digits(shuffled.error_value(22), sb.Problem(classes, priors).error_value(22), 20)


@pytest.mark.slow
@given(SEEDS, st.integers(-50, 50), st.sampled_from([-7, -1, sympy.Rational(1, 1000), 3]))
def test_affine_changes_keep_the_error(seed, shift, scale):
    (classes, priors), _ = random_problem(random.Random(seed))
    moved = sb.Problem([part.density((x - shift) / scale) / abs(scale) for part in classes], priors)
    assert_digits(moved.error_value(22), sb.Problem(classes, priors).error_value(22), 20)


@pytest.mark.slow
@given(SEEDS, st.booleans(), st.sampled_from([None, 0.2]))
def test_confusion_rows_add_up_to_one(seed, discrete, reject):
    arguments, _ = random_problem(random.Random(seed), count=3, discrete=discrete)
    confusion = sb.Problem(*arguments, reject=reject).confusion
    for row in range(3):
        assert_digits(sum(confusion.row(row)), 1, 20)


@pytest.mark.slow
@settings(max_examples=12)
@given(SEEDS, st.booleans())
def test_many_classes_agree_with_a_dense_scan(seed, discrete):
    arguments, truth = random_problem(random.Random(seed), count=14, discrete=discrete)
    check_against_scan(sb.Problem(*arguments), truth)


def test_a_polynomial_root_with_long_coefficients_has_a_quick_formula():
    problem = sb.Problem([sb.Cauchy(1234.5, 2700), sb.Pareto(1501, 3), sb.StudentT(3)])
    assert not problem.boundaries.has(sympy.CRootOf)
    assert_digits(problem.error, problem.error_by_quadrature(22), 20)


@pytest.mark.parametrize("seed", range(200, 212))
@pytest.mark.slow
def test_random_formulas_agree_with_sums(seed):
    rng = random.Random(seed)
    scale = rng.choice([1, 1e-6, 1e6])
    check_against_sums(sb.Problem(random_formulas(rng, scale), normalize=True), scale)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_extreme_parameters_agree_with_scipy(seed):
    arguments, truth = extreme_problem(random.Random(seed))
    check_extreme(sb.Problem(*arguments), truth)


def test_a_certain_count_against_a_symbolic_one():
    rate = sympy.Symbol("rate", positive=True)
    assert sb.Problem([sb.Poisson(0), sb.Poisson(rate)]).error == sympy.exp(-rate) / 2

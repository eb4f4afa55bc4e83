"""Three or more normal classes by inversion, against the exact plane, products and simulation."""

import pickle

import numpy as np
import pytest
import sympy
from sklearn import datasets
from sympy import Matrix, Rational, diag, eye

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, Problem, learning
from symbolic_bayes._numerics import precision
from symbolic_bayes._solvers.space.methods import several_normals
from symbolic_bayes._solvers.space.methods.method import settled_digits
from symbolic_bayes._solvers.space.methods.several_normals import SeveralNormals
from tests.benchmarks import survey_inversion
from tests.oracles.digits import assert_digits

TILTED, LEANING = Matrix([[2, 1], [1, 3]]), Matrix([[2, -1], [-1, 1]])
TINY = Rational(1, 10**4)
PLANES = {
    "overlapping": [([0, 0], eye(2)), ([1, 0], TILTED), ([0, 1], LEANING)],
    "far apart": [([0, 0], eye(2)), ([30, 0], TILTED), ([10, 25], LEANING)],
    "nested": [([0, 0], TINY * eye(2)), ([1, 0], TILTED), ([0, 1], LEANING / TINY)],
    "thin": [([0, 0], diag(1, TINY)), ([1, 0], [[1, 1 - TINY], [1 - TINY, 1]]), ([0, 1], eye(2))],
    "two alike": [([0, 0], eye(2)), ([TINY, 0], eye(2) + TINY * TILTED), ([0, 1], LEANING)],
    "collinear": [([mean, 0], eye(2)) for mean in (0, 1, 3)],
    "concentric": [([0, 0], factor * eye(2)) for factor in (1, 2, 5)],
    "one volume": [([0, 0], shape) for shape in (diag(1, 4), diag(4, 1), [[2.5, 1.5], [1.5, 2.5]])],
    "far out": [([10**15 + k, 0], shape) for k, shape in enumerate((eye(2), TILTED, LEANING))],
    "one never wins": [([0, 0], eye(2) * 2), ([0, 0], eye(2) * 2), ([1, 0], TILTED)],
    "a chain of six": [([4 * k, k % 2], (eye(2), TILTED / 3)[k % 2]) for k in range(6)],
}


def normals(rows, *priors, **options):
    return Problem([MultivariateNormal(*row) for row in rows], *priors, **options)


def in_space(count, size, spread=2):
    rng = np.random.default_rng(count * size)
    roots = rng.normal(size=(count, size, 2 * size)) / (4 * size) ** 0.5
    means = spread * rng.normal(size=(count, size)) / size**0.5
    return [(mean, np.eye(size) / 2 + root @ root.T) for mean, root in zip(means, roots)]


@pytest.mark.slow
@pytest.mark.parametrize("name", PLANES)
@pytest.mark.parametrize("entry", [None, (0, 0), (2, 0)], ids=["error", "right", "wrong"])
def test_inversion_agrees_with_the_exact_plane(name, entry):
    solution = normals(PLANES[name]).solution
    weights = solution.rule.single(*entry) if entry else solution.rule.risks
    with precision(80):
        found = SeveralNormals(solution.spec.classes, solution.rule).enclose(weights, 27)
        assert found.overlaps(solution.method.enclose(weights, 48))


@pytest.mark.slow
def test_four_classes_agree_with_the_exact_plane():
    solution = normals([*PLANES["overlapping"], ([2, 2], diag(1, 2))]).solution
    with precision(80):
        found = SeveralNormals(solution.spec.classes, solution.rule).enclose(
            solution.rule.risks, 20
        )
        assert found.overlaps(solution.method.enclose(solution.rule.risks, 40))


def test_the_default_gives_only_digits_that_are_right():
    solution = normals(PLANES["overlapping"]).solution
    with precision(80):
        found = SeveralNormals(solution.spec.classes, solution.rule).enclose_quickly(
            solution.rule.risks, 53
        )
        assert found.overlaps(solution.method.enclose(solution.rule.risks, 64))
    assert settled_digits(found, 15) >= 12


def test_spheres_in_many_dimensions_agree_with_their_radius():
    solution = normals([([0] * 30, factor * np.eye(30)) for factor in (1, 1.3, 2)]).solution
    with precision(80):
        found = SeveralNormals(solution.spec.classes, solution.rule).enclose(
            solution.rule.risks, 40
        )
        assert found.overlaps(solution.method.enclose(solution.rule.risks, 60))


def test_iris():
    problem = learning.fit(*datasets.load_iris(return_X_y=True))
    assert problem.status == "converged"
    assert_digits(problem.error_value(), "0.01643924807096588", 14)


def test_a_loss_that_reweights_the_priors():
    rows, loss = in_space(3, 4), [[0, 1, 1], [2, 0, 2], [5, 5, 0]]
    costly, reweighted = normals(rows, loss=loss), normals(rows, ["1/8", "2/8", "5/8"])
    assert_digits(costly.risk.evalf(10), reweighted.error_value(11) * Rational(8, 3), 9)
    right = reweighted.confusion.diagonal().evalf(9)
    assert_digits(costly.error_value(9), 1 - sum(right) / 3, 7)


def test_the_confusion_matrix_agrees_with_counting():
    problem = normals(in_space(3, 5), [0.2, 0.3, 0.5])
    confusion = np.array(sympy.N(problem.confusion, 8), float)
    assert confusion.sum(axis=1) == pytest.approx(1, abs=1e-7)
    assert confusion == pytest.approx(problem.error_estimate(1e-2).confusion, abs=6e-3)


def test_a_class_that_never_wins_has_exact_zeros():
    rows = [*in_space(2, 3), (in_space(2, 3)[0][0], np.eye(3) / 4)]
    assert list(normals(rows, [0.499, 0.5, 0.001]).confusion[:, 2]) == [0, 0, 0]


def test_classes_far_apart_have_any_digits():
    rows = [([0, 0, 0], eye(3)), ([3, 0, 0], diag(1, 2, 3)), ([0, 0, 90], diag(2, 1, 1))]
    assert_digits(normals(rows).error_value(40), normals(rows[:2]).error_value(45) * 2 / 3, 39)


def test_a_demand_that_cannot_be_met_says_what_can():
    problem = normals(in_space(3, 4))
    with pytest.raises(sb.Undecided, match=r"ask for 1\d or fewer") as refusal:
        problem.error_value(30)
    assert_digits(problem.error_value(refusal.value.digits), problem.error_value(), 11)


@pytest.mark.slow
def test_the_digits_that_a_refusal_offers_are_there_once_the_work_is_spent(monkeypatch):
    monkeypatch.setattr(several_normals, "MAX_WORK", 2e7)
    problem = normals(in_space(4, 3))
    with pytest.raises(sb.Undecided, match="or fewer") as refusal:
        problem.error_value(12)
    assert_digits(problem.error_value(refusal.value.digits), problem.error_value(4), 2)


def test_many_overlapping_classes_are_estimated():
    problem = normals(in_space(7, 4))
    assert problem.status == "estimated"
    with pytest.raises(sb.Undecided, match="error_estimate"):
        problem.error  # noqa: B018


def test_the_error_pickles():
    problem = normals(in_space(3, 3))
    assert_digits(pickle.loads(pickle.dumps(problem.error)).evalf(9), problem.error_value(10), 8)


@pytest.mark.slow
def test_four_nearly_equal_classes_have_digits_quickly():
    rows = [*PLANES["overlapping"], ([2, 2], diag(1, 2))]
    near = normals([(TINY * Matrix(m), eye(2) + TINY * Matrix(s)) for m, s in rows]).solution
    with precision(80):
        found = SeveralNormals(near.spec.classes, near.rule).enclose_quickly(near.rule.risks, 24)
        assert found.overlaps(near.method.enclose(near.rule.risks, 30))
    assert settled_digits(found, 15) >= 6


@pytest.mark.slow
@pytest.mark.parametrize("count", [3, 4])
@pytest.mark.parametrize("gap", [1e-9, 1e-11, 1e-13])
def test_classes_that_differ_by_little_more_than_rounding(count, gap):
    rng = np.random.default_rng(count)
    rows = [(gap * rng.normal(size=3), np.diag(1 + gap * rng.normal(size=3))) for _ in range(count)]
    assert_digits(normals(rows).error_value(7), 1 - sympy.Rational(1, count), 6)


def test_four_far_classes_are_not_taken_for_alike():
    """One lies between the others, so at the saddle of all four its exponent is near a pole."""
    rows = [
        ([0, 0, 0], eye(3)),
        ([40, 0, 0], eye(3)),
        ([0, 44, 0], eye(3)),
        ([15, 15, 5], eye(3) / 2),
    ]
    pairs = sum(normals([row, rows[3]]).error for row in rows[:3]) / 2
    assert_digits(normals(rows).error_value(10), pairs, 9)


@pytest.mark.slow
def test_three_classes_alike_and_a_fourth_apart():
    rows = in_space(4, 3)
    mean, shape = rows[0]
    rows[:3] = [(mean + own / 100, shape + other / 100) for own, other in rows[:3]]
    estimate = normals(rows).error_estimate(1e-5)
    assert abs(normals(rows).error_value(6) - estimate.value) < 5 * estimate.standard_error


def test_repeated_observations_of_three_normals():
    laws = [sb.Normal(0, 1), sb.Normal(1, 1.5), sb.Normal(2, 0.8)]
    listed = Problem([sb.Independent([law] * 5) for law in laws])
    assert_digits(Problem(laws).repeated(5).error_value(11), listed.error_value(13), 10)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [1, TINY], ids=["overlapping", "nearly equal"])
def test_the_confusion_of_four_classes_agrees_with_the_exact_plane(scale):
    rows = [*PLANES["overlapping"], ([2, 2], diag(1, 2))]
    rows = [(scale * Matrix(m), (1 - scale) * eye(2) + scale * Matrix(s)) for m, s in rows]
    solution = normals(rows).solution
    method = SeveralNormals(solution.spec.classes, solution.rule)
    with precision(80):
        for entry in np.ndindex(4, 4):
            weights = solution.rule.single(*entry)
            assert method.enclose(weights, 10).overlaps(solution.method.enclose(weights, 24))


@pytest.mark.slow
def test_the_confusion_of_four_classes_in_space_has_rows_that_add_to_one():
    confusion = np.array(sympy.N(normals(in_space(4, 10)).confusion), float)
    assert confusion.sum(axis=1) == pytest.approx(1, abs=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "entry"),
    [(410009, (2, 1)), (410029, (1, 2))],
    ids=["a kink at the edge of a cell", "large exponents that cancel"],
)
def test_the_radius_of_an_entry_covers_its_error(seed, entry):
    rng = np.random.default_rng(seed)
    drawn = survey_inversion.draw(rng, survey_inversion.KINDS[seed % 7], 3, 2)
    group = survey_inversion.group_of(MultivariateNormal, *drawn)
    weights = group.rule.single(*entry)
    with precision(128):
        found = SeveralNormals(group.classes, group.rule).enclose_quickly(weights, 35)
        assert found.overlaps(group.method.enclose(weights, 56))

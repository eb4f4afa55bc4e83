"""Mixtures of normals in the plane, whose masses along a line are normal tails."""

import mpmath
import numpy as np
import pytest
from sympy import N, Rational, eye

import symbolic_bayes as sb
from symbolic_bayes._exact.quantities import ONE
from symbolic_bayes._solvers.space.methods.iterated import normal_search
from symbolic_bayes._solvers.space.methods.iterated.integrand import Integrand
from symbolic_bayes._solvers.space.methods.iterated.switches import find_switches
from symbolic_bayes._solvers.space.rule import Rule

FIRST = [([0, 0], [[1, 0.3], [0.3, 2]]), ([3, 1], [[0.5, -0.2], [-0.2, 0.4]])]
SECOND = [([1, 2], [[2, 0.9], [0.9, 1]]), ([-1, 0.5], [[0.3, 0], [0, 1.5]])]


def mixture(parts, weights=None):
    return sb.Mixture([sb.MultivariateNormal(*part) for part in parts], weights)


def rows(gap, offset=0):
    """Return two classes that differ by a shift in y alone, so that the error is Phi(-gap/2)."""
    return [mixture([([offset + k, offset + y], eye(2)) for k in (0, 3)]) for y in (0, gap)]


def relative_error(found, gap):
    with mpmath.workdps(40):
        return abs(mpmath.mpf(found) / mpmath.ncdf(-mpmath.mpf(gap) / 2) - 1)


@pytest.mark.slow
@pytest.mark.parametrize(("gap", "digits"), [(2, 12), (2, 20), (16, 13), (60, 13), (60, 15)])
def test_small_errors_keep_their_digits(gap, digits):
    assert relative_error(sb.Problem(rows(gap)).error_value(digits), gap) < 10.0 ** (1 - digits)


@pytest.mark.slow
def test_an_error_below_the_range_of_doubles():
    assert relative_error(sb.Problem(rows(80)).error_value(6), 80) < 1e-5


def test_classes_far_from_the_origin():
    assert relative_error(sb.Problem(rows(2, offset=10**9)).error_value(15), 2) < 1e-14


def test_nested_weights_multiply():
    half = Rational(1, 2)
    inner = mixture(FIRST, [Rational(1, 5), Rational(4, 5)])
    nested = sb.Mixture([inner, sb.MultivariateNormal(*SECOND[0])], [half, half])
    flat = mixture([*FIRST, SECOND[0]], [Rational(1, 10), Rational(2, 5), half])
    rival = sb.MultivariateNormal(*SECOND[1])
    assert sb.Problem([nested, rival]).error_value(10) == sb.Problem([flat, rival]).error_value(10)


@pytest.mark.slow
@pytest.mark.parametrize("reject", [None, 0.3])
def test_the_tails_agree_with_quadrature(monkeypatch, reject):
    def answers():
        problem = sb.Problem([mixture(FIRST), mixture(SECOND, [0.3, 0.7])], reject=reject)
        return np.array([problem.error_value(14), *N(problem.confusion, 14)], float)

    by_tails = answers()
    monkeypatch.setattr(normal_search, "MAX_CELLS", 0)
    np.testing.assert_allclose(by_tails, answers(), rtol=1e-13)


def on_the_line_and_in_the_plane(classes, **options):
    """Return one problem twice. Each class is a list of weights, means and deviations of y."""
    makers = sb.Normal, lambda mean, sd: sb.MultivariateNormal([0, mean], [[1, 0], [0, sd**2]])
    for make in makers:
        laws = [
            sb.Mixture([make(mean, sd) for _, mean, sd in parts], [part[0] for part in parts])
            for parts in classes
        ]
        yield sb.Problem(laws, **options)


HALF, QUARTER = Rational(1, 2), Rational(1, 4)
ON_A_BACKGROUND = [[(HALF, 0, 5), (HALF, mean, QUARTER)] for mean in (-1, 1)]


@pytest.mark.parametrize("digits", [10, 15])
@pytest.mark.parametrize("others", [[], [[(HALF, 3, 2), (HALF, 2, 2)]]])
def test_a_shared_background_does_not_hide_which_class_wins(others, digits):
    problems = on_the_line_and_in_the_plane([*ON_A_BACKGROUND, *others])
    truth, found = (N(problem.confusion[0, 1], digits) for problem in problems)
    assert abs(found / truth - 1) < 10.0 ** (1 - digits)


def test_a_shared_background_of_another_family():
    background = sb.Independent([sb.Logistic(0, 3), sb.Logistic(0, 3)])
    peaks = (sb.MultivariateNormal([side, side], eye(2) / 16) for side in (-1, 1))
    problem = sb.Problem([sb.Mixture([background, peak]) for peak in peaks])
    truth = float(0.25 + mpmath.ncdf(-(32**0.5)) / 2)
    assert float(N(problem.confusion[0, 1], 10)) == pytest.approx(truth, 1e-9)


@pytest.mark.slow
def test_a_shared_background_in_each_coordinate():
    """By symmetry the two mistakes are equally likely."""
    sides = (sb.Mixture([sb.Normal(0, 5), sb.Normal(mean, QUARTER)]) for mean in (-1, 1))
    problem = sb.Problem([sb.Independent([side, side]) for side in sides])
    assert abs(N(problem.confusion[0, 1], 10) / problem.error_value(10) - 1) < 1e-9


@pytest.mark.parametrize("weight", [Rational(1, 10**3), Rational(2545, 10**7)])
def test_a_thin_stripe_inside_a_wide_class(weight):
    classes = [[(1 - weight, -1, 1), (weight, Rational(7, 10), Rational(1, 2850))], [(1, 1, 1)]]
    truth, found = (N(p.confusion[1, 0], 12) for p in on_the_line_and_in_the_plane(classes))
    assert abs(found / truth - 1) < 1e-11


@pytest.mark.slow
@pytest.mark.parametrize("size", [1.5, 0.5, 0.1, 0.005])
def test_three_close_switches_are_all_found_on_an_uneven_grid(size):
    rng, count = np.random.default_rng(0), 2000
    roots = np.sort(rng.uniform(-size, size, (3, count)), axis=0)
    offsets = rng.uniform(0, 3, (count, 3, 1))  # as the grids of three ridges are merged
    grid = np.sort((offsets + np.arange(-30, 30, 3)).reshape(count, -1), axis=1)

    def scores(lines, y):
        cubic = np.prod([y - root[lines.astype(int)] for root in roots], axis=0)
        return np.stack([0 * cubic, cubic])

    with np.errstate(all="ignore"):
        found = find_switches(scores, np.arange(count, dtype=float), grid, 1)
    is_clear = np.diff(roots, axis=0).min(axis=0) > 1e-3
    assert np.count_nonzero(np.bincount(found.lines)[is_clear] != 3) == 0


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_bounds_part_every_switch_that_a_fine_scan_shows(seed):
    rng = np.random.default_rng(seed)
    parts = [
        [(rng.normal(size=2).round(2), np.diag([1, variance])) for variance in (2, 0.3, 0.001)]
        for _ in range(3)
    ]
    x, scan = rng.normal(size=20), np.linspace(-6, 6, 6001)
    with np.errstate(all="ignore"):
        integrand = Integrand(list(map(mixture, parts)), Rule.plain([ONE / 3] * 3), lambda _: None)
        lines, places = normal_search.parting_points(integrand, x, floor=-60)
        winners = integrand.scores(x[:, None], scan).argmax(axis=0)
    for line, row in enumerate(winners):
        switches = scan[1:][row[1:] != row[:-1]]
        cells = np.searchsorted(places[lines == line], [switches - 0.002, switches])
        assert (cells[0, :-1] < cells[1, 1:]).all()  # some point lies between each two switches


@pytest.mark.parametrize("dimension", [5, 61])
def test_boundaries_that_are_searched_for_in_a_projection_are_not_proved(dimension):
    unit = np.eye(dimension)
    classes = [mixture([(unit[0], unit), (unit[1], unit)]), mixture([(0 * unit[0], unit)])]
    assert not sb.Problem(classes).solution.proved

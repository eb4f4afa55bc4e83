"""Three or more normal classes, and the estimate for those that reduce to no plane."""

import itertools
import pickle

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Matrix, N, Rational, diag, eye, pi

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, OwenT, Phi
from symbolic_bayes._solvers.space.methods.plane.conics import Conics
from tests.benchmarks import survey_normals
from tests.oracles.digits import assert_digits

THREE = [[0, 0], [2, 0], [0, 3]], [eye(2), Matrix([[2, 1], [1, 2]]), diag(3, Rational(1, 2))]


def normals(means, covariances, *priors, **options):
    return sb.Problem(
        [MultivariateNormal(*pair) for pair in zip(means, covariances)], *priors, **options
    )


def qam(side, variance):
    points = list(itertools.product(range(1 - side, side, 2), repeat=2))
    return normals(points, [variance * eye(2)] * len(points))


def by_conics(problem, bits):
    weights = (
        1 - np.eye(len(problem.labels), dtype=int).astype(object)
    ) * problem.solution.rule.priors[:, None]
    return sympy.Float(
        Conics(list(problem.classes), problem.solution.rule)
        .enclose(weights, bits)
        .str(50, radius=False)
    )


@pytest.mark.parametrize("variance", [Rational(1, 4), Rational(1, 10**4)])
def test_64_qam(variance):
    edge = 7 * Phi(-1 / sympy.sqrt(variance)) / 4
    assert_digits(qam(8, variance).error_value(30), 2 * edge - edge**2, 29)


@pytest.mark.slow
def test_qam_in_symbols():
    sd = sympy.Symbol("sigma", positive=True)
    problem, edge = qam(4, sd**2), 3 * Phi(-1 / sd) / 2
    assert sympy.expand(problem.error.subs(Phi(1 / sd), 1 - Phi(-1 / sd)) - 2 * edge + edge**2) == 0
    assert problem.confusion[0, 0] == Phi(1 / sd) ** 2


def test_qam_with_a_symbolic_spacing():
    d, sd = sympy.symbols("d sigma", positive=True)
    points = itertools.product([-3 * d, -d, d, 3 * d], repeat=2)
    error, edge = normals(points, [sd**2 * eye(2)] * 16).error, 3 * Phi(-d / sd) / 2
    assert sympy.expand(error.subs(Phi(d / sd), 1 - Phi(-d / sd)) - 2 * edge + edge**2) == 0


t = sympy.Symbol("t")
CORNER = [[0, 0], [2, 0], [0, 2]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("means", "covariance", "priors", "values"),
    [
        ([[-1, 0], [1, 0], [0, t]], eye(2), None, ["-2", "0", "1/2", "1"]),
        (CORNER, eye(2), [t, (1 - t) / 2, (1 - t) / 2], ["1/50", "1/3", "9/10"]),
        (CORNER, [[1, t], [t, 1]], None, ["-9/10", "0", "4/5"]),
    ],
    ids=["mean", "prior", "correlation"],
)
def test_polygons_in_symbols_agree_with_conics(means, covariance, priors, values):
    problem = normals(means, [covariance] * 3, priors)
    for value in map(Rational, values):
        assert_digits(problem.error.subs(t, value), by_conics(problem.subs({t: value}), 50), 13)


@pytest.mark.slow
@pytest.mark.parametrize("count", [3, 7, 8])
def test_psk_agrees_with_craigs_integral(count):
    angles = [2 * k * pi / count for k in range(count)]
    problem = normals([[sympy.cos(t), sympy.sin(t)] for t in angles], [eye(2) / 20] * count)
    with mpmath.workdps(35):
        ends = mpmath.linspace(0, mpmath.pi * (count - 1) / count, 9)
        craig = mpmath.quad(
            lambda t: mpmath.exp(-10 * (mpmath.sinpi(1 / mpmath.mpf(count)) / mpmath.sin(t)) ** 2),
            ends,
        )
        assert_digits(problem.error, str(craig / mpmath.pi), 25)
    assert [(point.labels, point.point) for point in problem.triple_points] == [
        (tuple(range(count)), (0, 0))
    ]
    assert_digits(sum(problem.confusion[0, :]), 1, 20)


def test_owens_t():
    from scipy.special import owens_t

    h = sympy.Symbol("h")
    assert float(OwenT(1, -3, Rational(1, 2))) == pytest.approx(
        owens_t(1, 0.5) + owens_t(1, 3), rel=1e-14
    )
    assert_digits(
        OwenT(40, Rational(1, 2), 1) + OwenT(40, Rational(1, 2)), Phi(40) * Phi(-40) / 2, 30
    )
    assert sympy.lambdify(h, OwenT(h, 2), "scipy")(0.5) == owens_t(0.5, 2)
    slope = (owens_t(1.00001, 2.00002) - owens_t(0.99999, 1.99998)) / 2e-5
    assert float(OwenT(h, 2 * h).diff(h).subs(h, 1)) == pytest.approx(slope)


def test_a_known_error_with_conics():
    means = [[-1, 3], [-2.1, -0.5], [1.1, -2.7]]
    spreads = [
        [[2.05, 0.65], [0.65, 1.3]],
        [[2.4, -0.6], [-0.6, 1.65]],
        [[1.45, -0.6], [-0.6, 1.45]],
    ]
    for digits in (12, 20):
        assert_digits(normals(means, spreads).error_value(digits), "0.1117374675624", 11)


@pytest.mark.parametrize("distance", [2, 150])
def test_conics_agree_with_the_contour(distance):
    problem = normals([[0, 0], [distance, 1]], THREE[1][:2], [0.3, 0.7])
    assert_digits(by_conics(problem, 100), problem.error_value(35), 28)


@pytest.mark.slow
def test_thin_classes_and_a_map_that_keeps_the_error():
    matrix = Matrix([[10**6, 10**6], [1, 1 + Rational(1, 10**6)]])
    moved = normals(
        [matrix * Matrix(m) for m in THREE[0]], [matrix * s * matrix.T for s in THREE[1]]
    )
    assert_digits(moved.error_value(20), normals(*THREE).error_value(25), 19)
    assert_digits(pickle.loads(pickle.dumps(moved.error)), normals(*THREE).error_value(25), 12)


SHAPES = [eye(2), diag(4, 1), diag(1, 4), 2 * eye(2), Matrix([[2, 1], [1, 2]])]
laws = st.tuples(
    st.tuples(st.integers(-1, 1), st.integers(-1, 1)), st.sampled_from(SHAPES), st.integers(1, 4)
)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(laws, min_size=3, max_size=5), st.booleans())
def test_degenerate_arrangements(rows, shared):
    means, spreads, priors = zip(*rows)
    problem = normals(means, spreads[:1] * len(rows) if shared else spreads, priors, normalize=True)
    value, estimate = problem.error_value(12), problem.error_estimate(3e-4)
    assert abs(value - estimate.value) < 5 * estimate.standard_error
    assert_digits(by_conics(problem, 40), value, 10)
    assert np.array(N(problem.confusion, 10), float).sum(axis=1) == pytest.approx(1, abs=1e-9)
    for arc in problem.arcs:
        chances = problem.posterior(arc.points(20))
        assert np.allclose(chances[:, arc.labels].T, chances.max(axis=1), atol=1e-6)


@pytest.mark.slow
def test_many_conics():
    rng = np.random.default_rng(0)
    problem = normals(
        rng.normal(size=(12, 2)) * 3, [a @ a.T / 4 for a in rng.normal(size=(12, 2, 4))]
    )
    estimate = problem.error_estimate(2e-5)
    assert abs(problem.error_value(10) - estimate.value) < 4 * estimate.standard_error


def test_arcs_and_triple_points():
    problem = sb.Problem({name: MultivariateNormal(m, s) for name, m, s in zip("abc", *THREE)})
    assert problem.triple_points
    for meeting in problem.triple_points:
        place = dict(zip(problem.variables, N(meeting.point, 40)))
        heights = [N(problem.discriminant(label).subs(place), 40) for label in meeting.labels]
        assert meeting.labels == tuple("abc") and max(heights) - min(heights) < 1e-33
        assert sum(meeting in arc.ends for arc in problem.arcs) == 3
    rings = normals([[0, 0]] * 3, [k * eye(2) for k in (1, 4, 16)])
    assert sorted((arc.labels, arc.is_closed) for arc in rings.arcs) == [
        ((0, 1), True),
        ((1, 2), True),
    ]
    assert len(qam(4, 1).arcs) == 24 and len(qam(4, 1).triple_points) == 9


def test_g_max_is_the_largest_weighted_density():
    for problem in (normals(*THREE, [0.2, 0.3, 0.5]), qam(4, 1)):
        for point in [(0, 0), (2, 1), (-7, 3), (Rational(1, 2), 9)]:
            heights = [q * law.density(*point) for q, law in zip(problem.priors, problem.classes)]
            found = problem.g_max.subs(dict(zip(problem.variables, point)))
            assert_digits(found, max(heights, key=N), 20)


def test_reductions():
    lift = Matrix([[1, 0, 2, 1], [0, 1, 1, 1], [3, 1, 0, 1], [1, 1, 1, 5]])
    for spreads in (THREE[1], [eye(2)] * 3):
        means = [lift * Matrix([*mean, 1, 1]) for mean in THREE[0]]
        lifted = normals(means, [lift * diag(spread, 1, 2) * lift.T for spread in spreads])
        assert_digits(lifted.error_value(20), normals(THREE[0], spreads).error_value(25), 19)
    assert_digits(normals([[k] * 4 for k in range(3)], [eye(4)] * 3).error, 4 * Phi(-1) / 3, 30)
    shells = normals([[1] * 6] * 3, [k * eye(6) for k in (1, 2, 5)], reject=0.3)
    assert_digits(shells.risk, sb.Problem([sb.Gamma(3, k) for k in (1, 2, 5)], reject=0.3).risk, 25)


def orthogonal(count, height):
    with mpmath.workdps(25):
        right = mpmath.quad(
            lambda t: mpmath.npdf(t) * mpmath.ncdf(t + height) ** (count - 1), range(-12, 13, 3)
        )
        return normals(height * np.eye(count), [np.eye(count)] * count), float(1 - right)


def test_too_fine_an_estimate_is_refused():
    problem = sb.Problem([sb.Independent([sb.Logistic(m, 1)] * 3) for m in (0, 1, 2)])
    with pytest.raises(sb.Undecided, match="larger tolerance"):
        problem.error_estimate(1e-13)


@pytest.mark.slow
@pytest.mark.parametrize("height", [1, 8])
def test_the_standard_error_covers(height):
    problem, truth = orthogonal(4, height)
    estimates = [problem.error_estimate(3e-4, seed) for seed in range(80)]
    scores = np.array([(value - truth) / spread for value, spread in estimates])
    assert np.mean(np.abs(scores) < 2) >= 0.9 and 0.5 < scores.std() < 1.2
    assert max(spread for _, spread in estimates) < min(3e-4, truth / 50)
    assert problem.error_estimate(3e-4, 0) == estimates[0]


def test_line_pairs_that_meet_at_a_common_mean():
    spreads = [
        [[1, 0], [0, 4]],
        [[4, 0], [0, 1]],
        [[2.5, 1.5], [1.5, 2.5]],
        [[2.5, -1.5], [-1.5, 2.5]],
    ]
    problem = sb.Problem([MultivariateNormal([0, 0], spread) for spread in spreads])
    (meeting,) = problem.triple_points
    assert meeting.labels == (0, 1, 2, 3) and list(map(float, meeting.point)) == [0, 0]
    assert abs(problem.error_value() - 1 + 2 / np.pi * np.arctan(2 * np.tan(np.pi / 8))) < 1e-14


@pytest.mark.parametrize(("seed", "digits"), [(80008, 12), (80012, 15), (80048, 15), (80148, 15)])
@pytest.mark.slow
def test_thin_classes_keep_their_digits_where_doubles_are_refined(seed, digits):
    _, *arguments = survey_normals.draw(seed)
    in_balls = survey_normals.build(*arguments).error_value(35)
    assert str(survey_normals.build(*arguments).error_value(digits)) == str(in_balls.evalf(digits))

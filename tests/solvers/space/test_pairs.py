"""Two normal classes in several dimensions."""

import pickle
import tracemalloc

import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sympy import Matrix, N, Rational, diag, eye, log, sqrt

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal, Phi, detection
from tests.oracles.digits import assert_digits

x, y = sympy.symbols("x y")
TILTED = [[2, 1], [1, 3]]


def normals(means, covariances, *priors, **options):
    return sb.Problem(
        [MultivariateNormal(*pair) for pair in zip(means, covariances)], *priors, **options
    )


def random_laws(rng, count, size):
    roots = rng.normal(size=(count, size, 2 * size)) / (2 * size) ** 0.5
    return rng.normal(size=(count, size)) / size**0.5, [root @ root.T for root in roots]


@pytest.mark.parametrize(
    ("means", "covariances", "priors", "error"),
    [
        (
            [[0, 0], [1, 0.5]],
            [[[1, 0], [0, 1]], [[3, 1], [1, 2]]],
            [0.4, 0.6],
            "0.31263941485484519995989157692847",
        ),
        (
            [[0, 0], [40, 25]],
            [[[1, 0.5], [0.5, 2]], [[3, 0], [0, 0.5]]],
            [0.5, 0.5],
            "1.3001607080157043335394665078374e-63",
        ),
        (
            [[0, 0, 0], [1, 2, 0]],
            [[[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[1.000001, 0, 0], [0, 0.999999, 0], [0, 0, 1]]],
            [0.5, 0.5],
            "0.13177620282997256852101068650816",
        ),
        (
            [[0, 0], [0.001, 0]],
            [[[1, 0.999999], [0.999999, 1]], [[1, 0.99999], [0.99999, 1]]],
            [0.5, 0.5],
            "0.24347358810764133258286680553319",
        ),
        (
            [[0, 0, 0], [6, 5, 4]],
            [[[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[2, 0, 0], [0, 0.5, 0], [0, 0, 3]]],
            [0.999999999, 1e-09],
            "5.6926922496257500720360522005767e-11",
        ),
        # Fukunaga's (1990) I-Lambda data
        (
            [[0] * 8, [3.86, 3.1, 0.84, 0.84, 1.64, 1.08, 0.26, 0.01]],
            [np.eye(8), np.diag([8.41, 12.06, 0.12, 0.22, 1.49, 1.77, 0.35, 2.73])],
            None,
            "0.01800630065703868454703652951847",
        ),
    ],
)
def test_known_errors(means, covariances, priors, error):
    for digits in (6, 12, 15, 28):
        assert_digits(normals(means, covariances, priors).error_value(digits), error, digits - 1)
    assert_digits(normals(means, covariances, priors).error, error, 28)


def test_crossing_lines():
    problem = normals([[0, 0]] * 2, [diag(4, 1), diag(1, 4)])
    assert_digits(problem.error, 2 * sympy.atan(Rational(1, 2)) / sympy.pi, 30)


@pytest.mark.parametrize("distance", [1, 200, 10**5])
def test_the_contour_agrees_with_the_line_however_far_the_tail(distance):
    turn = Matrix([[3, 1], [-2, 5]])
    problem = normals(
        [[0, 0], turn * Matrix([distance, 0])], [turn * turn.T, turn * diag(2, 1) * turn.T]
    )
    wanted = sb.Problem([sb.Normal(0, 1), sb.Normal(distance, sqrt(2))]).error_value(40)
    assert_digits(problem.error_value(12), wanted, 11)
    assert_digits(problem.error_value(35), wanted, 34)
    assert problem.error.has(Phi)


@pytest.mark.slow
def test_equations_15_and_17():
    q, means = sympy.Symbol("q"), [Matrix(sympy.symbols(names)) for names in ("m1 m2", "n1 n2")]
    spreads = [
        Matrix([[a, b], [b, c]]) for a, b, c in (sympy.symbols("a b c"), sympy.symbols("d e f"))
    ]
    (mi, mj), (pi, pj), point = means, [spread.inv() for spread in spreads], Matrix([x, y])
    paper = (-point.T * (pi - pj) * point / 2 + (mi.T * pi - mj.T * pj) * point)[0]
    paper -= (mi.T * pi * mi - mj.T * pj * mj)[0] / 2
    logs = -(log(spreads[0].det()) - log(spreads[1].det())) / 2 - log((1 - q) / q)
    ours = normals(means, spreads, [q, 1 - q]).boundary_equation(0, 1).lhs
    rational = ours.replace(log, lambda _: 0)
    assert sympy.cancel(rational - paper) == 0
    values = dict(zip(sympy.symbols("a b c d e f q"), [2, 1, 3, 5, -2, 7, Rational(1, 5)]))
    assert_digits((ours - rational).subs(values), logs.subs(values), 30)


@pytest.mark.slow
def test_equations_16_and_18():
    (a, b, c), mi, mj = (
        sympy.symbols("a b c"),
        *(Matrix(sympy.symbols(n)) for n in ("m1 m2", "n1 n2")),
    )
    spread = Matrix([[a, b], [b, c]])
    problem, pull = normals([mi, mj], [spread] * 2), (mi - mj).T * spread.inv()
    assert (
        sympy.cancel(
            problem.boundary_equation(0, 1).lhs - (pull * (Matrix([x, y]) - (mi + mj) / 2))[0]
        )
        == 0
    )
    (tail,) = problem.error.atoms(Phi)
    assert str(problem.error) == str(tail)
    assert sympy.cancel((2 * tail.args[0]) ** 2 - (pull * (mi - mj))[0]) == 0


def test_a_symbolic_error_survives_equal_means():
    q, d = sympy.symbols("q d")
    error = normals([[0, 0], [d, d]], [TILTED] * 2, [q, 1 - q]).error
    assert error.subs({d: 0, q: Rational(3, 10)}) == Rational(3, 10)
    wanted = normals([[0, 0], [-2, -2]], [TILTED] * 2, [0.3, 0.7]).error_value(30)
    assert_digits(error.subs({d: -2, q: Rational(3, 10)}), wanted, 28)


def test_unequal_symbolic_covariances_ask_for_values():
    with pytest.raises(sb.NoClosedForm, match="give a value to s"):
        normals([[0, 0], [1, 1]], [eye(2), [["s", 0], [0, 2]]]).error  # noqa: B018


small = st.lists(st.integers(-4, 4), min_size=9, max_size=9).map(
    lambda entries: Matrix(3, 3, entries)
)


@pytest.mark.slow
@given(small, small, small, st.sampled_from(["1/2", "1/10", "999/1000"]), st.integers(-30, 30))
def test_affine_maps_keep_the_error_and_it_is_under_chernoff(
    first, second, matrix, prior, exponent
):
    assume(matrix.det() != 0)
    means, spreads = (
        [first[:, 0], second[:, 1]],
        [first * first.T + eye(3), second * second.T + eye(3) / 9],
    )
    priors, matrix = (
        [Rational(prior), 1 - Rational(prior)],
        diag(Rational(10) ** exponent, 1, 1) * matrix,
    )
    problem = normals(means, spreads, priors)
    moved = normals(
        [matrix * m + matrix[:, 2] for m in means], [matrix * s * matrix.T for s in spreads], priors
    )
    error = problem.error_value(25)
    assert_digits(moved.error_value(12), error, 11)
    chernoff = N(detection.chernoff_bound(problem), 20)
    assert (
        error
        <= chernoff * (1 + Rational(1, 10**18))
        <= N(detection.bhattacharyya_bound(problem), 20) * (1 + 1e-15)
    )


@pytest.mark.slow
def test_nearly_equal_and_nearly_singular():
    tiny = Rational(1, 10**40)
    alike = normals([[0, 0]] * 2, [eye(2), eye(2) * (1 + tiny)])
    assert_digits(alike.error_value(60) - Rational(1, 2), -tiny / (2 * sympy.E), 15)
    thin = normals(
        [[0, 0], [0, 0]], [[[1, 1 - tiny], [1 - tiny, 1]], [[1, tiny - 1], [tiny - 1, 1]]]
    )
    assert_digits(thin.error_value(15), 2 * sympy.atan(sqrt(tiny / (2 - tiny))) / sympy.pi, 14)


@pytest.mark.parametrize("shared", [False, True])
def test_fifteen_digits_in_many_dimensions_are_those_of_the_decimals(shared):
    means, spreads = random_laws(np.random.default_rng(0), 2, 40)
    spreads = [spreads[0]] * 2 if shared else spreads
    assert_digits(
        normals(means, spreads).error_value(17), normals(means, spreads).error_value(30), 16
    )


def test_a_class_that_never_wins():
    for prior in (Rational(1, 10), Rational(1, 5)):
        problem = normals([[0, 0]] * 2, [eye(2), 4 * eye(2)], [prior, 1 - prior])
        assert problem.error == prior and problem.confusion == Matrix([[0, 1], [0, 1]])
    assert normals([[0, 0], [0.1, 0]], [eye(2), 2 * eye(2)], [0.1, 0.9]).error == Rational(1, 10)
    assert normals([[1, 2]] * 2, [TILTED] * 2, [0.3, 0.7]).error == Rational(3, 10)


@pytest.mark.parametrize(
    "options", [{"reject": 0.2}, {"loss": [[0, 3], [1, 0]]}, {"loss": [[1, -1], [0, 2]]}]
)
def test_costs_agree_with_counting(options):
    problem = normals([[0, 0], [2, 1]], [eye(2), TILTED], [0.3, 0.7], **options)
    confusion, rng = np.array(N(problem.confusion), float), np.random.default_rng(0)
    for row, law in zip(confusion, problem.classes):
        decided = problem.classify(rng.multivariate_normal(*law.arrays, 40_000))
        assert row == pytest.approx(
            [np.mean(decided == label) for label in problem.spec.decisions], abs=0.01
        )
    assert confusion.sum(axis=1) == pytest.approx(1, abs=1e-14)
    assert float(problem.error_value()) == pytest.approx(
        0.3 * confusion[0, 1] + 0.7 * confusion[1, 0], abs=1e-14
    )
    for point in [(0, 0), (1, 1), (3, 1), (-6, -6)]:
        holding = [
            k for k, region in problem.regions.items() if region.subs(dict(zip((x, y), point)))
        ]
        assert holding == [problem.classify(point)]


def test_singular_classes():
    flat = sympy.ones(2)
    problem = normals([[0, 0], [2, 2], [0, 0], [1, 5]], [flat, flat, eye(2), sympy.zeros(2)])
    assert problem.error == Phi(-1) / 2
    assert list(problem.classify([[0, 0], [9, 9], [1, 5], [3, 1]])) == [0, 1, 3, 2]
    assert problem.classify([Rational(-9), -9]) == 0
    assert normals([[0, 0], [2, 0]], [flat, flat]).error == 0


def test_a_dependent_column_of_floats_changes_nothing():
    samples = np.random.default_rng(0).normal(size=(2, 50, 2)) * [[[1]], [[2]]] + 0.5
    wider = [np.c_[sample, sample @ [0.3, 0.7] + 0.1] for sample in samples]
    plain, wide = (
        normals([s.mean(0) for s in sets], [np.cov(s.T) for s in sets]) for sets in (samples, wider)
    )
    assert_digits(wide.error_value(), plain.error_value(), 13)
    assert (wide.classify(wider[0]) == plain.classify(samples[0])).all()


def test_posteriors_agree_with_scipy_and_stay_right_far_out():
    rng = np.random.default_rng(1)
    (means, spreads), points = random_laws(rng, 3, 4), rng.normal(size=(20_000, 4))
    heights = np.array(
        [stats.multivariate_normal(*pair).pdf(points) for pair in zip(means, spreads)]
    ).T
    problem = normals(means, spreads)
    assert np.allclose(
        problem.posterior(points), heights / heights.sum(axis=1, keepdims=True), rtol=1e-9
    )
    assert (problem.classify(points) == heights.argmax(axis=1)).all()
    side = normals([[0, 0], [1, 0]], [eye(2)] * 2)
    assert list(side.classify([[0.4, 1e12], [0.6, 1e200], [0.5, 3], [-1e300, 0]])) == [0, 1, 0, 0]


def test_classifying_takes_bounded_memory():
    rng = np.random.default_rng(0)
    problem, points = normals(*random_laws(rng, 5, 8)), rng.normal(size=(400_000, 8))
    tracemalloc.start()
    labels = problem.classify(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < labels.nbytes + 3e6


def test_every_form_of_a_normal_class():
    from sympy import stats as symbolic

    formula = MultivariateNormal([2, 1], TILTED).density(x, y)
    forms = [
        stats.multivariate_normal([2, 1], TILTED),
        symbolic.MultivariateNormal("X", [2, 1], TILTED),
        "MultivariateNormal([2, 1], [[2, 1], [1, 3]])",
        formula,
        str(formula.expand()),
        MultivariateNormal(np.array([[2], [1]], np.float32), Matrix(TILTED)),
    ]
    for form in forms:
        problem = sb.Problem([sb.Independent([sb.Normal(0, 1), "Normal(0, 2)"]), form])
        assert problem.classes == (
            MultivariateNormal([0, 0], diag(1, 4)),
            MultivariateNormal([2, 1], TILTED),
        )
    assert normals([[0], [2]], [[[1]], [[1]]]).error == Phi(-1)


def test_a_problem_and_its_error_pickle():
    problem = normals([[0, 0], [sqrt(2), 1]], [eye(2), TILTED])
    assert pickle.loads(pickle.dumps(problem)).error == problem.error
    assert_digits(pickle.loads(pickle.dumps(problem.error)), problem.error_value(25), 22)


def test_printing():
    text = repr(normals([[3, 6], [3, -2]], [diag(0.5, 2), diag(2, 2)]))
    assert "parabola" in text and "0.002073162281" in text


@pytest.mark.parametrize(
    ("mean", "covariance", "cause"),
    [
        ([0, 0], [[1, 2], [2, 1]], "semi-definite"),
        ([0, 0], [[0, 1], [1, 0]], "semi-definite"),
        ([0, 0], [[-1, 0], [0, 0]], "semi-definite"),
        ([0, 0], [[1, "1 + 10^-30"], ["1 + 10^-30", 1]], "semi-definite"),
        ([0, 0], [[1, 0.5], [0.4, 1]], "not symmetric"),
        ([0, 0], [[1, "a"], ["b", 1]], "not symmetric"),
        ([0, 0], [1, 1], "2 by 2"),
        ([0, 0], [[1, 0], [1]], "differ in length"),
        ([0, np.nan], np.eye(2), "NaN"),
        ([], [], "coordinates"),
    ],
)
def test_bad_parameters(mean, covariance, cause):
    with pytest.raises(sb.InvalidInput, match=cause):
        MultivariateNormal(mean, covariance)


def test_rounding_is_no_asymmetry_but_dimensions_must_agree():
    assert MultivariateNormal([0, 0], [[1, 0.1 + 0.2], [0.3, 1]]).covariance.is_symmetric()
    with pytest.raises(sb.InvalidInput, match="dimension"):
        normals([[0, 0], [0, 0, 0]], [eye(2), eye(3)])


def test_a_symbolic_shift_may_be_zero():
    m = sympy.Symbol("m")
    general = normals([[0, 0], [m, 0]], [eye(2), diag(4, 1)])
    assert_digits(
        general.error.subs(m, 0), sb.Problem([sb.Normal(0, 1), sb.Normal(0, 2)]).error, 14
    )


def test_regions_with_reject_are_quadrics():
    regions = normals([[0, 0], [1, 1]], [eye(2)] * 2, reject=0.2).regions
    assert regions[sb.REJECT] == (x + y - 1 + log(4) > 0) & (1 - x - y + log(4) > 0)


def test_a_long_product_of_normals():
    problem = sb.Problem([sb.Independent([sb.Normal(m, 0.3)] * 400) for m in (0, 0.03)])
    assert_digits(problem.error_value(12), Phi(-1), 11)


def test_the_boundary_between_two_ranks_is_the_flat():
    problem = normals([[0, 0], [1, 0]], [[[1, 1], [1, 1]], eye(2)])
    assert sympy.expand(problem.boundary_equation(1, 0).lhs) == x**2 - 2 * x * y + y**2


def test_a_wide_class_keeps_the_digits_of_its_confusion_row():
    wide = sb.MultivariateNormal([0.5, 0, 1], np.diag([1.1e8, 2.3e8, 3.7e8]))
    problem = sb.Problem([sb.MultivariateNormal([0, 0, 0], np.eye(3)), wide])
    assert float(problem.confusion[1, 0].evalf(10)) == pytest.approx(3.79003733374e-11, 1e-10, 0)

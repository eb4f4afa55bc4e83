"""Anderson's statistic and the mean errors, against reference values and real training."""

import pickle

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

import symbolic_bayes as sb
from symbolic_bayes.learning import (
    AndersonStatistic,
    equal_means_error,
    expected_error,
    learning_curve,
    sample_size,
    self_learning_approximation,
    self_learning_error,
)
from tests.oracles.digits import assert_digits


def trained(dimension, n1, n2, distance, covariance, runs=60_000):
    """Train on real rows. Return the weights of each rule, its centre, and the two true means."""
    rng, means = np.random.default_rng(1), np.outer([0.5, -0.5], np.eye(dimension)[0]) * distance
    rows = [rng.normal(size=(runs, n, dimension)) + mean for n, mean in zip((n1, n2), means)]
    m1, m2 = (part.mean(axis=1) for part in rows)
    gaps = np.concatenate([rows[0] - m1[:, None], rows[1] - m2[:, None]], axis=1)
    spread = np.eye(dimension) if covariance == "known" else gaps.mT @ gaps / (n1 + n2 - 2)
    return np.linalg.solve(spread, (m1 - m2)[..., None])[..., 0], (m1 + m2) / 2, means


def assert_mean(values, expected):
    assert abs(values.mean() - float(expected)) < 4 * values.std() / len(values) ** 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments, first, second",
    [
        ((1, 1, 1, 2, "known"), "0.2531797544539307390700", "0.2531797544539307390700"),
        ((1, 20, 2, "1/2", "known"), "0.3813459117169077085498", "0.5227000397008579178637"),
        ((10, 5, 20, 3, "known"), "0.1365993628231255281400", "0.06743515113221614860746"),
        ((1, 2, 1, 2), "0.2165813580971898663428", "0.2368421877342429444730"),
        ((2, 2, 2, 2), "0.2848596444022423343370", "0.2848596444022423343370"),
        ((4, 3, 9, 0), "0.5999603112353604284757", "0.4000396887646395715243"),
        ((9, 4, 7, 3), "0.3358983446861895879927", "0.3002359060443016231200"),
        ((10, 30, 30, 6), "0.003526751514220121167572", "0.003526751514220121167572"),
        ((50, 100, 40, 3), "0.1174119031886894577779", "0.1571564220155191297880"),
    ],
)
@pytest.mark.parametrize("digits", [9, 18])  # in doubles, and in balls
def test_reference_values(arguments, first, second, digits):
    for found, wanted in zip(AndersonStatistic(*arguments).errors(), (first, second)):
        assert_digits(found, wanted, digits)


@pytest.mark.slow
@pytest.mark.parametrize("covariance", ["known", "estimated"])
@pytest.mark.parametrize(
    "shape, threshold", [((1, 3, 9, 1.5), 0.7), ((3, 6, 11, 2), -1), ((4, 14, 5, 1), 0)]
)
def test_real_training_agrees(shape, threshold, covariance):
    statistic = AndersonStatistic(*shape, covariance)
    weights, centres, means = trained(*shape, covariance)
    lengths = np.linalg.norm(weights, axis=1)
    for place, side in enumerate((1, -1)):
        middles = (weights * (means[place] - centres)).sum(
            axis=1
        )  # W is normal, given the training set
        assert_mean(
            special.ndtr(side * (threshold - middles) / lengths), statistic.errors(threshold)[place]
        )
        mean = float(statistic.mean(place + 1))
        assert_mean(middles, mean)
        assert_mean((middles - mean) ** 2 + lengths**2, statistic.variance(place + 1))


@pytest.mark.slow
@pytest.mark.parametrize("covariance", ["known", "estimated"])
@pytest.mark.parametrize("dimension", [1, 2, 6])
def test_the_sampler_follows_the_law(dimension, covariance):
    statistic = AndersonStatistic(dimension, 4, 9, 2, covariance)
    for given_class in (1, 2):
        draws = statistic.sample(200_000, given_class, seed=3)
        for x in (-4, 1):
            assert_mean(draws < x, statistic.cdf(x, given_class).evalf(8))


@given(
    st.integers(1, 40),
    st.integers(1, 50),
    st.integers(1, 50),
    st.integers(0, 40),
    st.integers(-60, 60),
)
@pytest.mark.slow
def test_known_covariance_is_a_difference_of_chi_squares(dimension, n1, n2, quarters, threshold):
    statistic = AndersonStatistic(dimension, n1, n2, quarters / 4, "known")
    laws = statistic.chi_squares(1), statistic.chi_squares(2)
    for found, wanted in zip(
        statistic.errors(threshold), (laws[0].cdf(threshold), laws[1].sf(threshold))
    ):
        assert_digits(found, wanted, 16)


@given(
    st.integers(2, 300),
    st.integers(1, 300),
    st.integers(0, 300),
    st.integers(1, 48),
    st.integers(-20, 20),
)
@pytest.mark.slow
def test_twelve_quick_digits_are_right(dimension, n1, spare, quarters, threshold):
    def error():
        n2 = max(dimension + 2 - n1, 1) + spare
        return expected_error(
            dimension, n1, n2, quarters / 4, priors=[1, 0], threshold=threshold / 2
        )

    quick = sympy.N(error(), 12)
    sympy.core.cache.clear_cache()
    assert abs(quick / sympy.N(error(), 16) - 1) < 2e-13


def test_many_digits_against_the_series_of_incomplete_betas():
    """With equal sizes, only the noncentralities depend on the angle."""
    with mpmath.workdps(36):
        half, root, whole = mpmath.mpf(3) / 2, mpmath.sqrt(7) / 3, mpmath.mpf(12) / 7
        table = [
            [mpmath.betainc(half + i, half + j, 0, 0.5, regularized=True) for j in range(32)]
            for i in range(32)
        ]

        def lost(k):
            rates = (whole / 4 + side * k / (4 * root) for side in (1, -1))
            ours, theirs = (
                [mpmath.exp(-r) * r**i / mpmath.factorial(i) for i in range(32)] for r in rates
            )
            return 3 * k * k * mpmath.fdot(ours, [mpmath.fdot(row, theirs) for row in table])

        wanted = mpmath.nstr(mpmath.quad(lost, [0, 1], method="gauss-legendre"), 34)
    assert_digits(expected_error(3, 3, 3, 1), wanted, 30)


def test_symbols():
    n, d, q = sympy.symbols("n d q")
    assert_digits(expected_error(5, n, n, d).subs({n: 10, d: 2}), "0.2183017440289914578764", 15)
    assert sympy.N(expected_error(5, n, n, d)).free_symbols == {n, d}
    assert sympy.lambdify(n, expected_error(5, n, n, 2))(np.array([10])) == pytest.approx(
        [0.21830174403]
    )
    assert_digits(expected_error(1, n, 12, d).subs({n: 3, d: 1.5}).evalf(), "0.242515052681509", 12)
    assert_digits(
        expected_error(9, 4, 7, 3, priors=[q, 1 - q]).subs(q, 1), "0.3358983446861895879927", 15
    )
    general, numbers = AndersonStatistic(), {"N": 3, "n1": 6, "n2": 11, "d": 2}
    values = {symbol: numbers[symbol.name] for symbol in general.variance().free_symbols}
    assert general.variance(2).subs(values) == general.subs(numbers).variance(2)
    assert general.factors().covariance == general.wishart().scale
    x, m1, m2, S = (
        sympy.Matrix(part) for part in ([1, 2, 0], [1, 0, 1], [0, 0, 3], 2 * sympy.eye(3))
    )
    form = general.subs(numbers).form
    known = {
        symbol: {"x": x, "m1": m1, "m2": m2, "S": S}[symbol.name] for symbol in form.free_symbols
    }
    assert form.subs(known).doit()[0] == sympy.Rational(9, 4)
    assert {symbol.name for symbol in general.representation.free_symbols} >= {"G_12", "t", "chi2"}


def test_closed_form_with_equal_means():
    error = expected_error(4, 3, 9, 0, "known", priors=[1, 0])
    assert error.has(sb.BetaI)
    assert_digits(error, AndersonStatistic(4, 3, 9, 0, "known").chi_squares().cdf(0), 20)


@pytest.mark.parametrize(
    "shape, okamoto, raudys", [((5, 10, 10, 2), 0.2158, 0.2193), ((17, 10, 10, 4), 0.0842, 0.2409)]
)
def test_approximations(shape, okamoto, raudys):
    statistic = AndersonStatistic(*shape)
    assert [float(statistic.okamoto()), float(statistic.deev_raudys())] == pytest.approx(
        [okamoto, raudys], abs=5e-5
    )


@pytest.mark.parametrize("covariance", ["known", "estimated"])
def test_approximations_have_their_orders(covariance):
    many, wide = (
        AndersonStatistic(3, 4000, 9000, 2, covariance),
        AndersonStatistic(4000, 5000, 9000, 2, covariance),
    )
    assert abs(sympy.N(many.okamoto([1, 0]) - many.error([1, 0]), 3)) < 1e-7
    assert abs(sympy.N(wide.deev_raudys([1, 0]) - wide.error([1, 0]), 3)) < 1e-4


@pytest.mark.slow
@given(
    st.integers(1, 30),
    st.integers(1, 10),
    st.sampled_from([0.2, 0.02, 1e-4]),
    st.sampled_from(["known", "estimated"]),
)
def test_sample_size_is_the_least(dimension, halves, excess, covariance):
    n, least = sample_size(dimension, halves / 2, excess, covariance), (dimension + 3) // 2
    least = 1 if covariance == "known" else least
    curve = learning_curve(dimension, halves / 2, sorted({least, max(n - 1, least), n}), covariance)
    *before, last = curve.errors - float(curve.bayes_error)
    assert last <= excess < min(before, default=1)


@pytest.mark.parametrize(
    "n, distance, error",
    [
        (1, 2, "0.2893248017625712826647"),
        (10, 2, "0.1806855342549379396525"),
        (25, 0.5, "0.4032858862769648503286"),
    ],
)
def test_self_learning_values(n, distance, error):
    assert_digits(self_learning_error(n, distance), error, 20)
    assert_digits(
        self_learning_error(*sympy.symbols("n d")).subs({"n": n, "d": distance}), error, 14
    )


@pytest.mark.slow
def test_self_learning_in_the_far_tail_and_with_many_rows():
    with mpmath.workdps(30):
        terms = (
            mpmath.binomial(300, j) * mpmath.ncdf(-40 * j / mpmath.sqrt(300 * 301))
            for j in range(301)
        )
        assert_digits(
            self_learning_error(300, 40), mpmath.nstr(mpmath.fsum(terms) / 2**300, 28), 24
        )
    assert_digits(self_learning_error(10**6, 2), self_learning_approximation(1, 10**6, 2), 10)


def test_self_learning_agrees_with_real_training():
    rng = np.random.default_rng(2)
    cuts = (rng.normal(size=(100_000, 8)) + rng.choice([-1.5, 1.5], (100_000, 8))).mean(axis=1)
    assert_mean(special.ndtr(cuts - 1.5), self_learning_error(8, 3))


def test_equal_means_error():
    errors = [equal_means_error(4, 9, 4, priors) for priors in ([1, 0], [0, 1])]
    assert [float(error.evalf(9)) for error in errors] == pytest.approx(
        [0.25865999, 0.46206302], abs=1e-8
    )
    rng = np.random.default_rng(4)
    first, second = (
        np.mean(rng.normal(0, sd, (200_000, n)) ** 2, axis=1) for sd, n in ((1, 4), (2, 9))
    )
    inside = special.chdtr(1, first * second * np.log(second / first) / (second - first))
    assert_mean(np.where(second > first, 1 - inside, inside), errors[0].evalf(8))


@pytest.mark.parametrize(("threshold", "digits"), [(1, 101), (0, 301)])
@pytest.mark.timeout(5)
def test_digits_past_the_limit_are_refused_at_once(threshold, digits):
    with pytest.raises(sb.Undecided, match=f"{digits - 1} digits at most"):
        expected_error(5, 10, 12, 2, threshold=threshold).evalf(digits)


def test_results_pickle():
    for error in (
        expected_error(3, 5, 6, 2),
        self_learning_error(20, 2),
        equal_means_error(3, 3, 2),
    ):
        assert pickle.loads(pickle.dumps(error)).evalf(8) == error.evalf(8)


@pytest.mark.slow
@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: expected_error(10, 5, 5, 2), "n1 \\+ n2 - 2 >= 10"),
        (lambda: expected_error(10, sympy.Symbol("n"), 5, 2).subs("n", 5), "n1 \\+ n2 - 2 >= 10"),
        (lambda: expected_error(2, 5.5, 5, 2), "n1 must be a whole number"),
        (lambda: expected_error(0, 5, 5, 2), "dimension must be"),
        (lambda: expected_error(2, 5, 5, -1), "distance must be"),
        (lambda: expected_error(2, 5, 5, 2, "pooled"), "'estimated' or 'known'"),
        (lambda: expected_error(2, 5, 5, 2, priors=[0.5, 0.6]), "add up to 1.1"),
        (lambda: AndersonStatistic(5, 4, 4, 2).mean(), "no mean"),
        (lambda: AndersonStatistic(5, 5, 5, 2).variance(), "no variance"),
        (lambda: AndersonStatistic().mean(0), "1 or 2"),
        (lambda: sample_size(2, 2, 0), "between 0 and 1"),
        (lambda: sample_size(2, 2, 1e-20), "larger excess"),
        (lambda: learning_curve(2, 2, 50), "list of whole numbers"),
        (lambda: self_learning_error(0, 2), "n must be"),
        (lambda: equal_means_error(3, 3, 0), "above 0"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(sb.InvalidInput, match=words):
        call()


def test_the_slope_of_a_mean_error():
    d = sympy.Symbol("d", positive=True)
    error = sb.learning.expected_error(3, 10, 10, d)
    rise = (
        error.subs(d, sympy.Rational(2001, 1000)) - error.subs(d, sympy.Rational(1999, 1000))
    ).n()
    assert float(error.diff(d).subs(d, 2)) == pytest.approx(float(rise) / 0.002, rel=1e-6)


@pytest.mark.parametrize(("covariance", "digits"), [("estimated", 101), ("known", 2000)])
def test_more_digits_than_the_contour_gives_are_refused(covariance, digits):
    with pytest.raises(sb.Undecided, match="ask for fewer"):
        expected_error(5, 10, 12, 2, covariance, threshold=1).n(digits)

"""Rules in the plane with ratios, infinite thresholds, or variables in another order."""

import mpmath
import pytest

import symbolic_bayes as sb

IDENTITY = [[1, 0], [0, 1]]


def normals(mean, variables="x y"):
    classes = [sb.MultivariateNormal([0, 0], IDENTITY), sb.MultivariateNormal(mean, IDENTITY)]
    return sb.Problem(classes, variables=variables)


def count_and_normal():
    return sb.Problem(
        [sb.Independent([sb.Binomial(3, p), sb.Normal(m, 1)]) for p, m in ((0.3, 0), (0.6, 1))]
    )


@pytest.mark.slow
def test_a_ratio_has_its_thin_wedge_beside_the_pole():
    found = normals([1, 1]).evaluate("x/y > 1")
    assert float(found.specificity) == pytest.approx(0.75, rel=1e-11)
    assert float(found.confusion[0, 1]) == pytest.approx(0.25, rel=1e-11)


@pytest.mark.slow
def test_a_pole_of_even_order_is_integrated():
    truth = mpmath.quad(lambda y: 2 * mpmath.npdf(y) * mpmath.ncdf(-y * y), [0, 1, 2, 8])
    found = normals([1, 1]).evaluate("x/y**2 > 1")
    assert float(found.confusion[0, 1]) == pytest.approx(float(truth), rel=1e-11)


@pytest.mark.parametrize(
    ("rule", "row"), [("x + y < oo", [0, 1]), ("x**2 + y**2 > oo", [1, 0]), ("x*y > -oo", [0, 1])]
)
def test_an_infinite_threshold_decides_everywhere(rule, row):
    assert normals([1, 1]).evaluate(rule).confusion.tolist() == [row, row]


@pytest.mark.slow
def test_the_order_of_the_variables_tells_two_masses_apart():
    first, second = (normals([1, 0], names).evaluate("x > y**3") for names in ("x y", "y x"))
    assert first.sensitivity != second.sensitivity
    truth = mpmath.quad(lambda y: mpmath.npdf(y - 1) * mpmath.ncdf(-(y**3)), [-9, -1, 0, 1, 2, 4])
    assert float(second.sensitivity) == pytest.approx(float(truth), rel=1e-11)


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["y > log(x)", "y/x > 1"])
def test_a_comparison_that_is_undefined_at_a_count_is_refused(rule):
    with pytest.raises(sb.InvalidInput, match="not defined at x = 0"):
        float(count_and_normal().evaluate(rule).error)


def test_a_guarded_ratio_of_a_count_is_summed():
    guarded, plain = map(count_and_normal().evaluate, ("(x > 0) & (y/x > 1)", "(x > 0) & (y > x)"))
    assert float(guarded.error) == pytest.approx(float(plain.error), rel=1e-14)

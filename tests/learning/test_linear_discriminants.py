import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets

from symbolic_bayes import InvalidInput
from symbolic_bayes.learning import linear_discriminant

IRIS, SPECIES = datasets.load_iris(return_X_y=True, as_frame=True)


@pytest.mark.parametrize(("scheme", "right"), [("pairwise", 147), ("one-vs-rest", 127)])
def test_iris_with_columns_in_any_order(scheme, right):
    rule = linear_discriminant(IRIS, SPECIES, scheme)
    assert np.sum(rule.classify(IRIS.iloc[:, ::-1]) == SPECIES) == rule.right == right
    assert rule.classify(IRIS.iloc[0]) == 0
    assert {str(symbol) for g in rule.functions.values() for symbol in g.free_symbols} == set(IRIS)


@pytest.mark.parametrize("scheme", ["pairwise", "one-vs-rest"])
@pytest.mark.parametrize(
    "load", [datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer]
)
@pytest.mark.slow
def test_the_search_reaches_the_exact_weights(load, scheme):
    exact, searched = (
        linear_discriminant(*load(return_X_y=True), scheme, s) for s in ("exact", "genetic")
    )
    for key, weights in exact.weights.items():
        assert np.array(searched.weights[key], float) == pytest.approx(
            np.array(weights, float), rel=1e-6
        )


@pytest.mark.slow
@given(st.integers(0, 1000))
def test_one_against_rest_is_the_pseudoinverse(seed):
    rng = np.random.default_rng(seed)
    X, y, points = rng.normal(size=(12, 2)), np.arange(12) % 4, rng.normal(size=(50, 2))
    weights = np.linalg.pinv(np.column_stack([np.ones(12), X])) @ np.eye(4)[y]
    rule = linear_discriminant(X, y, "one-vs-rest")
    assert np.array(list(rule.weights.values()), float) == pytest.approx(weights.T)
    assert (rule.classify(points) == (weights[0] + points @ weights[1:]).argmax(axis=1)).all()


def test_signed_distance_and_a_point_on_the_plane():
    rule = linear_discriminant([0.1, 0.2, 0.4, 0.5], ["a", "a", "b", "b"])
    assert rule.functions == {("a", "b"): sympy.Rational(9, 5) - 6 * sympy.Symbol("x")}
    assert rule.signed_distance([0, 1]) == pytest.approx([0.3, -0.7])
    assert rule.signed_distance(0, "b", "a") == pytest.approx(-0.3)
    assert rule.classify([0.3, 0.30000000000000004]).tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (IRIS.assign(total=IRIS.sum(axis=1)), SPECIES, "column 'total' are collinear"),
        (IRIS.assign(last=SPECIES == 2), SPECIES, "'last' is constant in classes 0 and 1"),
        ([[1, 2], [3, 5]], ["a", "b"], "2 rows in classes 'a' and 'b' cannot determine 3 weights"),
        (np.arange(200), np.arange(200), "200 classes"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(InvalidInput, match=message):
        linear_discriminant(X, y)

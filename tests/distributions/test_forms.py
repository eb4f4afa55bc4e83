"""A class is a ``Univariate`` exactly when it lives on the line."""

import copy
import pickle

import pytest
import sympy
from scipy import stats

import symbolic_bayes as sb

BELL = "exp(-x^2/2)/sqrt(2*pi)"
ONE_COORDINATE = sb.MultivariateNormal([0], [[1]])
SQUARE = sympy.Interval(0, 1) ** 2
ON_THE_LINE = [
    sb.Density(BELL),
    sb.Density("2^(-x)", support=sympy.S.Naturals),
    sb.Mixture([BELL, sb.Laplace(0, 1)]),
    sb.Mixture([sb.Mixture([BELL]), stats.norm()]),
]
IN_THE_PLANE = [
    sb.Density("4*x*y", support=SQUARE),
    sb.Density("x + y", support=SQUARE),
    sb.Mixture([stats.multivariate_normal([0, 0]), sb.Independent([BELL, BELL])]),
]


@pytest.mark.parametrize("law", ON_THE_LINE + IN_THE_PLANE)
@pytest.mark.parametrize("through", [lambda law: law, copy.copy, lambda law: law.subs({})])
def test_a_class_on_its_own_has_the_form_of_its_dimension(law, through):
    assert isinstance(through(law), sb.Univariate) == (law.dimension == 1)


@pytest.mark.parametrize("law", ON_THE_LINE + IN_THE_PLANE)
def test_both_forms_are_the_public_types(law):
    assert isinstance(law, sb.Density | sb.Mixture)


@pytest.mark.parametrize("law", ON_THE_LINE + IN_THE_PLANE)
def test_pickling_keeps_the_form(law):
    assert type(pickle.loads(pickle.dumps(law))) is type(law)


@pytest.mark.parametrize(
    ("given", "variables"),
    [
        (ONE_COORDINATE, None),
        (sb.Independent([BELL]), None),
        (sb.Mixture([ONE_COORDINATE, BELL]), None),
        (sb.Density("exp(-(x - y)^2/2)/sqrt(2*pi)"), "x"),
        (sb.Mixture(["exp(-(t - m)^2/2)/sqrt(2*pi)", sb.Normal(0, 1)]), "t"),
    ],
)
def test_a_problem_on_the_line_holds_univariates(given, variables):
    assert isinstance(sb.Problem([given, given], variables=variables).classes[0], sb.Univariate)


@pytest.mark.parametrize("wrap", [lambda law: law, lambda law: sb.Mixture([law, law])])
def test_a_formula_in_one_variable_may_be_bound_to_two(wrap):
    law = wrap(sb.Density("2*x", support=SQUARE))
    assert not isinstance(sb.Problem([law, law], variables="x y").classes[0], sb.Univariate)


def test_the_marginal_of_a_mixture_is_on_the_line():
    law = sb.Mixture([sb.Independent([sb.Uniform(0, k), BELL]) for k in (1, 2)])
    assert isinstance(law.marginal(0), sb.Univariate)


@pytest.mark.parametrize("law", [ONE_COORDINATE, sb.Mixture([ONE_COORDINATE])])
def test_one_coordinate_can_be_moved(law):
    assert (2 * law + 1).cdf(3) == sb.Phi(1)


@pytest.mark.parametrize("law", IN_THE_PLANE)
def test_several_coordinates_cannot_be_moved(law):
    with pytest.raises(sb.InvalidInput, match="take a marginal"):
        law + 1


def test_matrix_symbols_of_size_one_give_a_problem_on_the_line():
    d = sympy.Symbol("d", integer=True, positive=True)
    means = [sympy.MatrixSymbol(name, d, 1) for name in "uv"]
    problem = sb.Problem([sb.MultivariateNormal(mean, sympy.Identity(d)) for mean in means])
    assert problem.subs({"u": [0], "v": [2]}).boundaries == (1,)


def test_a_constant_is_no_class_on_the_line():
    with pytest.raises(sb.InvalidInput, match="is constant"):
        sb.Problem([sb.MultivariateNormal([0], [[0]]), ONE_COORDINATE])


def test_a_formula_that_is_yet_to_be_normalised_says_so():
    assert repr(sb.Density("exp(-x^2)", normalize=True)) == "Density(exp(-x**2), normalize=True)"


@pytest.mark.parametrize("covariance", [[[1, 2], [2, 1]], [[1, 1], [1, 1]]])
def test_a_covariance_beside_a_symbolic_mean_must_be_positive_definite(covariance):
    with pytest.raises(sb.InvalidInput, match="covariance"):
        sb.MultivariateNormal(sympy.MatrixSymbol("u", 2, 1), covariance)


def test_a_covariance_beside_a_symbolic_mean_prints_on_one_line():
    law = sb.MultivariateNormal(sympy.MatrixSymbol("u", 2, 1), [[2, 1], [1, 2]])
    assert repr(law) == "MultivariateNormal(mean=u, covariance=[[2, 1], [1, 2]])"

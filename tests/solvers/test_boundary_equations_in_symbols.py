"""The coefficients of a boundary equation face the way that the parameters make positive."""

import pytest
import sympy
from sympy import log

import symbolic_bayes as sb

a, b, q, rho, x, y = sympy.symbols("a b q rho x y")


@pytest.mark.parametrize(
    ("classes", "book"),
    [
        ([sb.Poisson(a), sb.Poisson(b)], b - a - x * log(b / a)),
        (
            [sb.MultivariateNormal(mean, [[1, rho], [rho, 1]]) for mean in ([0, 0], [1, -1])],
            1 / (1 - rho) - x / (1 - rho) + y / (1 - rho),
        ),
    ],
)
def test_as_a_book_writes_it(classes, book):
    assume = [a < b] if book.has(a) else []
    equation = sb.Problem(classes, [q, 1 - q], assume=assume).boundary_equation(0, 1)
    assert str(equation.lhs) == str(book + log(q / (1 - q)))


def test_logarithms_of_the_point_cancel():
    equation = sb.Problem(["Weibull(a, q)", "Weibull(b, q)"]).boundary_equation(0, 1)
    assert not any(part.has(x) for part in equation.atoms(log))


def test_the_discriminant_of_a_class_with_no_prior_is_minus_infinity():
    problem = sb.Problem([sb.Normal(k, 1) for k in range(3)], [0, 0.5, 0.5])
    assert problem.discriminant(0) == -sympy.oo

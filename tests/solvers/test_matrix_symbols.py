"""Normals in matrix symbols, against the same problems with entries."""

import pytest
import sympy
from sympy import Identity, ImmutableMatrix, MatrixSymbol, Rational, ZeroMatrix

import symbolic_bayes as sb
from symbolic_bayes import MultivariateNormal
from tests.oracles.digits import assert_all_digits

d = sympy.Symbol("d", positive=True, integer=True)
s, t = sympy.symbols("s t", positive=True)
mu0, mu1 = (MatrixSymbol(name, d, 1) for name in ("mu0", "mu1"))
Sigma, Tau = (MatrixSymbol(name, d, d) for name in ("Sigma", "Tau"))
VALUES = {
    mu0: ImmutableMatrix([0, 1]),
    mu1: ImmutableMatrix([2, 2]),
    Sigma: ImmutableMatrix([[2, 1], [1, 2]]),
    Tau: ImmutableMatrix([[1, 0], [0, 5]]),
}
POINT = ImmutableMatrix([Rational(1, 3), 4])


def both_forms(second_covariance, **options):
    classes = [MultivariateNormal(mu0, Sigma), MultivariateNormal(mu1, second_covariance)]
    general = sb.Problem(classes, [0.3, 0.7], **options)
    return general, general.subs({m: VALUES[m] for m in general.parameters if m in VALUES})


def at_the_point(formula, problem):
    return formula.xreplace({**VALUES, problem.variables[0]: POINT}).subs(d, 2).doit()


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"loss": [[0, 3], [1, 0]]}, {"reject": 0.2}])
def test_error_and_risk(options):
    general, special = both_forms(Sigma, **options)
    found = [at_the_point(formula, general) for formula in (general.error, general.risk)]
    assert_all_digits(found, [special.error, special.risk], 25)


@pytest.mark.slow
@pytest.mark.parametrize("covariance", [Sigma, Tau, 3 * Sigma])
def test_equations_discriminants_and_regions(covariance):
    general, special = both_forms(covariance)
    entries = dict(zip(special.variables, POINT))
    for member in (lambda p: p.boundary_equation(0, 1).lhs, lambda p: p.discriminant(1)):
        found = at_the_point(member(general), general)
        assert_all_digits([found], [member(special).subs(entries)], 25)
    assert_all_digits([at_the_point(general.g_max, general)], [special.g_max.subs(entries)], 25)
    winner = special.classify(list(POINT))
    assert at_the_point(general.regions[winner], general) == sympy.true
    assert at_the_point(general.regions[1 - winner], general) == sympy.false


def test_the_error_is_phi_of_half_the_distance():
    problem = sb.Problem([MultivariateNormal(mean, Sigma) for mean in (mu0, mu1)])
    assert str(problem.reduced.error) == "Phi(-Delta/2)"
    assert problem.error.atoms(MatrixSymbol) == {mu0, mu1, Sigma}


def test_spherical_classes_in_d_dimensions():
    classes = [MultivariateNormal(ZeroMatrix(d, 1), sd**2 * Identity(d)) for sd in (s, t)]
    general = sb.Problem(classes, assume=s < t)
    values = {d: 5, s: 1, t: 2}
    assert_all_digits([general.error.subs(values)], [general.subs(values).error], 25)


def test_a_class_with_entries_beside_one_without():
    mean = MatrixSymbol("mu", 2, 1)
    problem = sb.Problem([MultivariateNormal(m, [[1, 0], [0, 1]]) for m in ([0, 0], mean)])
    assert problem.error.subs(mean, ImmutableMatrix([3, 4])) == sb.Phi(Rational(-5, 2))
    assert problem.subs({"mu": [3, 4]}).error == sb.Phi(Rational(-5, 2))


def test_unequal_covariances_have_no_formula():
    with pytest.raises(sb.NoClosedForm, match="Problem.subs"):
        _ = both_forms(Tau)[0].error


def test_shapes_are_checked():
    with pytest.raises(sb.InvalidInput, match="d by d"):
        MultivariateNormal(mu0, MatrixSymbol("S", 2, 2))
    with pytest.raises(sb.InvalidInput, match="shape"):
        both_forms(Sigma)[0].subs({Sigma: [[1, 0, 0], [0, 1, 0]]})


def test_a_constant_signal_adds_up_over_the_coordinates():
    size, level = sympy.Symbol("d", positive=True, integer=True), sympy.Symbol("A", positive=True)
    means = sympy.ZeroMatrix(size, 1), level * sympy.OneMatrix(size, 1)
    problem = sb.Problem([sb.MultivariateNormal(mean, sympy.Identity(size)) for mean in means])
    assert problem.error == sb.Phi(-level * sympy.sqrt(size) / 2)

"""Typed densities with waves, odd parts and parts that cancel, against closed forms."""

import mpmath
import pytest
import sympy
from sympy import Rational, pi, sqrt

import symbolic_bayes as sb
from tests.oracles.digits import assert_all_digits, assert_digits


def mean_of_abs_sine(rate):
    """E|sin(rate*Z)| for a standard normal Z, from the Fourier series of |sin|."""
    waves = sum(sympy.exp(-2 * (k * rate) ** 2) / (4 * k * k - 1) for k in range(1, 8))
    return (2 - 4 * waves) / pi


def by_mpmath(first, second, cuts):
    with mpmath.workdps(32):
        cells = [[mpmath.quad(f, cell) for cell in zip(cuts, cuts[1:])] for f in (first, second)]
        shares = [[mass / sum(row) for mass in row] for row in cells]
        return sympy.Float(sum(map(min, *shares)) / 2, 32)


@pytest.mark.slow
@pytest.mark.parametrize("z", ["x", "(x - 1)"])
def test_a_ripple_on_a_bell_crosses_it_at_each_node(z):
    problem = sb.Problem([f"exp(-{z}^2/2)*(2 + sin(3*{z}))", f"exp(-{z}^2/2)"], normalize=True)
    assert_digits(problem.error, Rational(1, 2) - mean_of_abs_sine(3) / 8, 25)


def test_the_nodes_of_a_ripple_are_exact():
    problem = sb.Problem(["exp(-x^2/2)*(2 + sin(3*x))", "exp(-x^2/2)"], normalize=True)
    assert [point for point in problem.boundaries if abs(point) < 2] == [-pi / 3, 0, pi / 3]


@pytest.mark.parametrize(
    ("formula", "mass"),
    [
        ("exp(-x^2/2)*(2 + sin(3*x))", 2 * sqrt(2 * pi)),
        ("exp(-(x - 3)^2)*(1 + erf(2*x - 6))", sqrt(pi)),
        ("(2 + atan(x))/(1 + x^2)", 2 * pi),
        ("piecewise(1 < x and x < 3, 2 + sin((x - 2)^3), 0)", 4),
    ],
)
def test_an_odd_part_adds_no_mass(formula, mass):
    assert sb.Density(formula, normalize=True).normalising_constant == mass


def test_a_part_that_is_odd_about_another_point_keeps_its_mass():
    law = sb.Density("exp(-(x - 1)^2/2)*(2 + sin(x))", normalize=True)
    assert_digits(law.normalising_constant, sqrt(2 * pi) * (2 + sympy.sin(1) / sqrt(sympy.E)), 25)


def test_a_ripple_that_only_touches_its_rival_loses_its_whole_prior():
    classes = ["exp(-x^2/2)*(1 + sin(x))", "exp(-x^2/2)"]
    assert sb.Problem(classes, ["1/3", "2/3"], normalize=True).error == Rational(1, 3)


@pytest.mark.slow
def test_masses_that_are_equal_for_no_reason_that_algebra_sees():
    """Heyde's ripple on the lognormal law leaves its mass as it is."""
    bell = "exp(-log(x)^2/2)/x"
    formulas = f"{bell}*(1 + sin(2*pi*log(x))/2)", bell
    problem = sb.Problem([sb.Density(f, support=(0, sympy.oo)) for f in formulas], normalize=True)
    assert_digits(problem.error_value(28), Rational(1, 2) - mean_of_abs_sine(2 * pi) / 8, 25)


@pytest.mark.slow
@pytest.mark.parametrize("z", ["x", "(x - 1)"])
def test_a_root_at_the_centre_that_rests_on_two_equal_integrals(z):
    """Under a bell, z^2*(z^2 - 3) has mean 0. The last factor is a constant in disguise."""
    bell = f"exp(-{z}^2/2)"
    plain = f"{bell}*(9 + {z} + {z}^2*({z}^2 - 3))"
    disguised = f"{plain}*exp(sin(x)^2 + cos(x)^2)"
    found, wanted = (sb.Problem([f, bell], normalize=True) for f in (disguised, plain))
    assert_digits(found.error_value(28), wanted.error, 25)


@pytest.mark.slow
def test_a_formula_that_is_zero_over_zero_at_a_point():
    problem = sb.Problem(["x/sinh(x)", "sech(x - 1)^2"], normalize=True)
    cuts = [-90, -9, *(mpmath.mpf(sympy.N(b, 20)) for b in problem.boundaries), 0, 9, 90]
    wanted = by_mpmath(
        lambda t: t / mpmath.sinh(t), lambda t: mpmath.sech(t - 1) ** 2, sorted(cuts)
    )
    assert_digits(problem.error, wanted, 25)


def test_the_square_of_sinc_has_the_mass_of_a_sine_integral():
    law = sb.Density("(sin(x)/x)^2", support=(-10, 10), normalize=True)
    assert_digits(law.normalising_constant, 2 * sympy.Si(20) - sympy.sin(10) ** 2 / 5, 25)


def test_infinite_masses_cancel_in_the_slash_law():
    law = sb.Density("(1 - exp(-x^2/2))/x^2", normalize=True)
    assert_digits(law.normalising_constant, sqrt(2 * pi), 25)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "mass"),
    [
        ("1 - tanh(x)^2", 2),
        ("1 - tanh(x/2)^2 + exp(-x^2)", 4 + sqrt(pi)),
        ("tanh(x + 1) - tanh(x - 1) + exp(-abs(x - 3))", 6),
        ("1 - erf(x)^2", 4 / sqrt(2 * pi)),
        ("piecewise(x > 0, 1 - tanh(x), 0)", sympy.log(2)),
        ("erf(x + 1) - erf(x - 1)", 4),
        ("tanh(2 - x) - tanh(-2 - x)", 8),
        ("atan(x + 1) - atan(x - 1)", 2 * pi),
        ("1 - exp(-1/x^2)", 2 * sqrt(pi)),
    ],
)
def test_parts_that_cancel_in_a_tail(formula, mass):
    assert_digits(sb.Density(formula, normalize=True).normalising_constant, mass, 25)


def test_infinite_masses_that_do_not_cancel_are_refused():
    with pytest.raises(sb.InvalidInput, match="infinite"):
        sb.Density("(2 - exp(-x^2/2))/x^2", normalize=True).pdf(1)


def test_a_root_that_only_happens_to_be_a_whole_number_is_still_proved():
    waves = ["1/(5/4 - cos(x))", "1/(5/4 - cos(x - 2))"]
    problem = sb.Problem([sb.Density(f, support=(0, 2 * pi)) for f in waves], normalize=True)
    assert problem.proved
    assert_all_digits(problem.boundaries, [1, 1 + pi], 25)


def test_two_roots_close_to_a_zero_of_a_wave_are_parted():
    level = Rational(1, 10**40)
    classes = [sb.Density(f, support=(0, 3)) for f in ("cos(x)^2*exp(x)", "1")]
    mass = sympy.exp(3) * (5 + sympy.cos(6) + 2 * sympy.sin(6)) / 10 - Rational(3, 5)
    problem = sb.Problem(classes, [1 - level, level], normalize=True)
    gap = sqrt(level * mass / 3 / sympy.exp(pi / 2))
    assert_all_digits([point - pi / 2 for point in problem.boundaries], [-gap, gap], 15)


@pytest.mark.slow
def test_parts_that_cancel_beside_a_steep_end_keep_their_digits():
    law = sb.Density("(exp(-x) - exp(-2*x))/x^1.9", support=(0, sympy.oo), normalize=True)
    power = Rational(9, 10)
    assert_digits(law.normalising_constant, sympy.gamma(-power) * (1 - 2**power), 25)


@pytest.mark.slow
@pytest.mark.parametrize(
    "formula", ["(exp(-x) - exp(-2*x))/x^2", "(1 - exp(-x^2))/x^4", "(1 - exp(-x^2))/x^3"]
)
def test_parts_that_cancel_too_little_leave_an_infinite_mass(formula):
    law = sb.Density(formula, support=(0, sympy.oo), normalize=True)
    with pytest.raises(sb.InvalidInput, match="infinite"):
        sb.Problem([law, "Normal(0, 1)"])


@pytest.mark.parametrize(
    "formula",
    [
        "exp(-x^2) + sin(x - 100)*exp(-(x - 100)^2)",
        "exp(-x^2)*(1 + x*sin(x)/20)",
        "exp(-x^2) + sin(x)/(1 + x^2)/10^60",
        "1/(1 + x^2) + sin(x)/10^60",
    ],
)
def test_a_wave_that_is_negative_only_far_out_is_refused(formula):
    with pytest.raises(sb.InvalidInput, match="negative"):
        sb.Problem([formula, "Normal(0, 1)"], normalize=True)


def test_endless_crossings_below_a_heavier_tail_do_not_matter():
    problem = sb.Problem(["exp(-x^2)*(2 + sin(3*x))", "exp(-x^2)", "Cauchy(0, 1)"], normalize=True)
    with mpmath.workdps(32):

        def ripple(t):
            return mpmath.npdf(t, 0, mpmath.sqrt(0.5)) * (1 + max(0, mpmath.sin(3 * t)) / 2)

        def excess(t):
            return ripple(t) - 1 / (mpmath.pi * (1 + t**2))

        low, high = (mpmath.findroot(excess, start) for start in (-1.5, 1.2))
        top = 1 + mpmath.quad(excess, [low, -mpmath.pi / 3, 0, mpmath.pi / 3, high])
        error = sympy.Float(1 - top / 3, 32)
    assert_digits(problem.error_value(28), error, 25)

"""Numbers with no formula: their digits and their standing."""

import pytest
import sympy

import symbolic_bayes as sb
from symbolic_bayes import Phi
from symbolic_bayes._exact.computed import NumericConstant, status_of
from symbolic_bayes._exact.constants import NumericIntegral
from symbolic_bayes._exact.quantities import from_expr
from symbolic_bayes._numerics import arb, bits_for, converge
from symbolic_bayes._numerics.status import Status
from symbolic_bayes.errors import TooFewDigits

t = sympy.Symbol("t")
THIRD = sympy.Rational(1, 3)


def ten_digits_of_pi(bits):
    if bits > bits_for(10):
        raise TooFewDigits("only ten digits settle", 10)
    return converge(arb.pi, bits)


def test_n_gives_only_the_settled_digits():
    assert str(sympy.N(NumericConstant("C", "pi", ten_digits_of_pi), 30)) == "3.141592654"


def test_a_sum_is_not_padded():
    text = str(sympy.N(1 + NumericConstant("C", "pi", ten_digits_of_pi), 30))
    assert text in ("4.14159265", "4.141592654")


def test_strict_n_refuses():
    with pytest.raises(sympy.PrecisionExhausted):
        sympy.N(NumericConstant("C", "pi", ten_digits_of_pi), 30, strict=True)


@pytest.mark.parametrize("status", [Status.PROVED, Status.CONVERGED])
def test_a_result_has_the_status_of_its_weakest_part(status):
    number = NumericConstant("C", f"pi, {status}", ten_digits_of_pi, status)
    assert status_of(Phi(1), from_expr(Phi(number)) / 2) == status


def test_an_analytic_integral_is_proved():
    assert status_of(NumericIntegral(sympy.exp(-(t**3)), t, sympy.S.Zero, sympy.S.One)) == "proved"


@pytest.mark.parametrize(
    ("classes", "status"),
    [
        (["Gamma(2000000, 1)", "Gamma(2001000, 1)"], "converged"),
        (["Beta(5000, 4000)", "Beta(5000, 4100)"], "converged"),
        (["Gamma(200, 1)", "Gamma(210, 1)"], "proved"),
        (["Beta(50, 40)", "Beta(50, 41)"], "proved"),
    ],
)
def test_tails_by_quadrature_are_not_called_proved(classes, status):
    assert sb.Problem(classes).status == status


@pytest.mark.parametrize(("shape", "status"), [(20, "proved"), (2_000_000, "converged")])
@pytest.mark.parametrize(
    "number",
    [
        lambda a: sb.BetaIInverse(a, a, THIRD),
        lambda a: sb.GammaPInverse(a, THIRD),
        lambda a: sb.GammaQInverse(a, THIRD),
        lambda a: sb.Root(sb.BetaI(a, a, t) - THIRD, t, 0, 1),
        lambda a: sb.Root(t - sb.Root(sb.BetaI(a, a, t) - THIRD, t, 0, 1), t, 0, 1),
    ],
)
def test_an_inverse_has_the_status_of_what_it_inverts(number, shape, status):
    assert status_of(number(shape)) == status


def test_an_integral_is_no_surer_than_its_integrand():
    factor = NumericConstant("C", "pi, as a factor", lambda bits: converge(arb.pi, bits))
    area = NumericIntegral(factor * sympy.exp(-(t**3)), t, sympy.S.Zero, sympy.S.One)
    assert status_of(area) == "converged"


def test_kernel_densities_of_one_name_keep_their_own_quantiles() -> None:
    near, far = (sb.learning.KernelDensity([m, m + 1, m + 3], 1) for m in (0, 5))
    assert float(far.quantile(0.3) - near.quantile(0.3)) == pytest.approx(5)

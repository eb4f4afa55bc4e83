"""Every form of every function in the table agrees with mpmath."""

from functools import partial

import mpmath
import numpy as np
import pytest
import sympy
from sympy import Rational

from symbolic_bayes import InvalidInput
from symbolic_bayes._exact.forms import build
from symbolic_bayes._exact.functions import FUNCTIONS
from symbolic_bayes._numerics import acb, arb, arb_series, ball_function, precision
from symbolic_bayes._numerics.analytic import complex_function
from symbolic_bayes._numerics.tails import log_normal_cdf

x = sympy.Symbol("x", real=True)
SHAPE, POINT = Rational(7, 3), 0.375
ARGUMENTS = {
    "acosh": (x + 1,),
    "polygamma": (1, x),
    "zeta": (3, x),
    "expint": (3, x),
    "BetaI": (SHAPE, SHAPE + 1, x),
    "BetaIInverse": (SHAPE, SHAPE + 1, x),
    "LambertW": (x,),
    "Power": (SHAPE, x),
    "RealAbs": (x,),
    "beta": (SHAPE, x),
    "Max": (x, x**2),
    "Min": (x, x**2),
    "Heaviside": (x,),
    "OwenT": (x, SHAPE),
}


def inverse_of(tail, start):
    return lambda p: mpmath.findroot(lambda z: tail(z, regularized=True) - p, start)


TRUTH = {
    "GammaPInverse": inverse_of(partial(mpmath.gammainc, SHAPE, 0), 1.6),
    "GammaQInverse": inverse_of(partial(mpmath.gammainc, SHAPE), 2.5),
    "BetaIInverse": inverse_of(partial(mpmath.betainc, SHAPE, SHAPE + 1, 0), 0.35),
    "Phi": mpmath.ncdf,
    "PhiInverse": lambda p: mpmath.sqrt(2) * mpmath.erfinv(2 * p - 1),
    "erfcinv": lambda p: mpmath.erfinv(1 - p),
    "catalan": lambda n: mpmath.binomial(2 * n, n) / (n + 1),
}


def cases(form):
    entries = [entry for entry in FUNCTIONS.values() if getattr(entry, form)]
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry.function.__name__)


def call_and_truth(entry):
    name = entry.function.__name__
    usual = (x,) if 1 in entry.function.nargs else (SHAPE, x)
    call = entry.function(*ARGUMENTS.get(name, usual), evaluate=False)
    return call, TRUTH.get(name) or sympy.lambdify(x, call.doit(), "mpmath")


@pytest.mark.slow
@cases("ball")
def test_ball_and_series(entry):
    call, truth = call_and_truth(entry)
    with precision(80):
        function = ball_function(call, [x])
        value, series = function(arb(POINT)), function(arb_series([POINT, 1], prec=3))
    with mpmath.workdps(25):
        expected = [float(term) for term in mpmath.taylor(truth, POINT, 2)]
    found = [float(value), float(series[1]), float(series[2])]
    assert found == pytest.approx(expected, rel=1e-12, abs=1e-20)


@cases("complex")
def test_complex_ball(entry):
    call, truth = call_and_truth(entry)
    found = complex_function(call, x)(acb(POINT), True)
    assert float(found.real) == pytest.approx(float(truth(POINT)), rel=1e-11)


@cases("array")
def test_array(entry):
    call, truth = call_and_truth(entry)
    arguments = [np.array([float(part.subs(x, POINT))]) for part in call.args]
    assert entry.on_arrays()(*arguments) == pytest.approx([float(truth(POINT))], rel=1e-12)


@cases("log_array")
def test_logarithm_on_arrays(entry):
    call, truth = call_and_truth(entry)
    arguments = [np.array([float(part.subs(x, POINT))]) for part in call.args]
    assert np.exp(entry.log_on_arrays()(*arguments)) == pytest.approx([float(truth(POINT))])


@cases("rewrite")
def test_rewrite(entry):
    call, truth = call_and_truth(entry)
    assert float(entry.rewrite(*call.args).subs(x, POINT)) == pytest.approx(float(truth(POINT)))


@cases("log")
def test_logarithm(entry):
    call, truth = call_and_truth(entry)
    found = sympy.exp(entry.log(*call.args).subs(x, POINT))
    assert float(found) == pytest.approx(float(truth(POINT)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "integrand",
    [
        sympy.sqrt(x),
        sympy.log(x),
        abs(x - 2),
        sympy.atan(x),
        sympy.besselk(0, x),
        sympy.loggamma(x),
    ],
)
def test_integral_heeds_the_branch_cuts(integrand):
    with precision(80):
        found = acb.integral(complex_function(integrand, x), 1, 4).real
    truth = mpmath.quad(sympy.lambdify(x, integrand, "mpmath"), [1, 2, 4])
    assert float(found) == pytest.approx(float(truth), rel=1e-13)


def test_a_step_has_no_complex_form():
    assert complex_function(sympy.floor(x), x) is None


def test_a_varying_order_is_refused():
    with pytest.raises(InvalidInput, match="order"):
        ball_function(sympy.besselk(x, 1), [x])(arb_series([1, 1], prec=2))


@pytest.mark.parametrize(
    ("function", "order", "z"),
    [(sympy.besseli, 500, 1.0), (sympy.besseli, 2, 1e12), (sympy.besselk, 2, 1e12)],
)
def test_logarithm_of_a_bessel_function_beyond_scipys_range(function, order, z):
    with np.errstate(all="ignore"):
        found = FUNCTIONS[function].log_on_arrays()(np.array([order]), np.array([z]))
    truth = mpmath.log(getattr(mpmath, function.__name__)(order, z))
    assert found == pytest.approx([float(truth)], rel=1e-14)


def test_asinh_of_a_wide_complex_ball_is_finite():
    found = FUNCTIONS[sympy.asinh].complex(acb(arb(8, 0.5), arb(0, 0.5)))
    assert found.is_finite()
    assert found.contains(acb(8).asinh())


def test_logarithm_of_a_vast_normal_tail():
    with precision(80):
        found = log_normal_cdf(-(arb(3) ** 900)) / arb(9) ** 900
    assert float(found) == pytest.approx(-0.5)


def test_a_large_binomial_coefficient_stays_as_written():
    held = build(sympy.binomial, sympy.S(500), sympy.S(40))
    assert str(held) == "binomial(500, 40)"
    assert float(held) == pytest.approx(float(sympy.binomial(500, 40)), rel=1e-15)

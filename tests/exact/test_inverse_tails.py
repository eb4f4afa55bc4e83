"""The inverses of the gamma and beta tails, against SciPy, under what SymPy users do to them."""

import pickle

import pytest
import sympy
from pytest import approx
from scipy import special
from sympy import Rational

from symbolic_bayes._exact.inverse_tails import BetaIInverse, GammaPInverse, GammaQInverse

p = sympy.Symbol("p", positive=True)
SHAPE = Rational(5, 2)
EACH = pytest.mark.parametrize(
    ("node", "truth"),
    [
        (GammaPInverse(SHAPE, p), lambda p: special.gammaincinv(2.5, p)),
        (GammaQInverse(SHAPE, p), lambda p: special.gammainccinv(2.5, p)),
        (GammaQInverse(300, p), lambda p: special.gammainccinv(300, p)),
        (BetaIInverse(SHAPE, 4, p), lambda p: special.betaincinv(2.5, 4, p)),
    ],
    ids=["P", "Q", "large", "I"],
)


@EACH
@pytest.mark.parametrize("value", [1e-30, 0.05, 0.5, 0.999])
def test_values(node, truth, value):
    assert float(node.subs(p, Rational(repr(value)))) == approx(truth(value), rel=1e-11)


@EACH
@pytest.mark.parametrize("module", ["scipy", "numpy", "math", "mpmath"])
def test_lambdify(node, truth, module):
    assert float(sympy.lambdify(p, node, module)(0.3)) == approx(truth(0.3))


@EACH
def test_derivative(node, truth):
    slope = (truth(0.3 + 1e-6) - truth(0.3 - 1e-6)) / 2e-6
    assert float(node.diff(p).subs(p, Rational(3, 10))) == approx(slope, rel=1e-5)


@EACH
def test_rewriting_keeps_the_value(node, truth):
    changed = pickle.loads(pickle.dumps(node)).doit().rewrite(sympy.erf)
    assert float(changed.subs(p, 0.3)) == approx(truth(0.3))


def test_a_series_at_a_point():
    series = GammaQInverse(SHAPE, p).series(p, Rational(1, 2), 3).removeO()
    assert float(series.subs(p, 0.501)) == approx(special.gammainccinv(2.5, 0.501), rel=1e-7)


def test_ends_and_values_out_of_range():
    assert [GammaQInverse(2, end) for end in (0, 1, 2)] == [sympy.oo, 0, sympy.nan]

"""The nodes of a kernel density under what SymPy users do to them, against the sum written out."""

import pickle

import numpy as np
import pytest
import sympy
from pytest import approx
from scipy import stats
from sympy import Rational, oo

from symbolic_bayes._arrays.compiler import ArrayFunction
from symbolic_bayes._roots.kde.nodes import KernelMass, KernelSum
from symbolic_bayes._roots.kde.sums import GaussianKDE

x = sympy.Symbol("x", real=True)
CENTRES, COUNTS = np.array([-1, 0.5, 2]), np.array([1, 2, 1])
KDE = GaussianKDE("f", CENTRES, COUNTS, Rational(7, 10))
DENSITY = KernelSum.of(KDE, 0, x / 2)


def mean_of(method, t):
    return COUNTS @ method(t, CENTRES, 0.7) / 4


EACH = pytest.mark.parametrize(
    ("node", "truth"),
    [
        (DENSITY, lambda t: mean_of(stats.norm.pdf, t / 2)),
        (KernelMass.of(KDE, 0, -oo, x), lambda t: mean_of(stats.norm.cdf, t)),
        (KernelMass.of(KDE, 0, 2 * x, oo), lambda t: mean_of(stats.norm.sf, 2 * t)),
    ],
    ids=["density", "below", "above"],
)


@EACH
@pytest.mark.parametrize(
    "change",
    [
        lambda node: node,
        lambda node: node.doit(),
        lambda node: node.rewrite(sympy.erf),
        lambda node: pickle.loads(pickle.dumps(node)),
    ],
    ids=["subs", "doit", "rewrite", "pickle"],
)
def test_rewriting_keeps_the_value(node, truth, change):
    assert float(change(node).subs(x, 0.3)) == approx(truth(0.3), rel=1e-13)


@EACH
@pytest.mark.parametrize("module", ["math", "numpy", "scipy", "mpmath"])
def test_lambdify(node, truth, module):
    assert float(sympy.lambdify(x, node, module)(6.0)) == approx(truth(6.0), rel=1e-12, abs=0)


@EACH
@pytest.mark.parametrize("centre", [0, 1])
def test_series(node, truth, centre):
    series = node.series(x, centre, 5).removeO()
    assert float(series.subs(x, centre + 0.01)) == approx(truth(centre + 0.01), rel=1e-8)


@pytest.mark.slow
@EACH
@pytest.mark.parametrize("end", [oo, -oo])
def test_limits_are_right_or_left_alone(node, truth, end):
    found = sympy.limit(node, x, end)
    assert isinstance(found, sympy.Limit) or found == int(truth(float(end)))


@pytest.mark.slow
def test_the_exponent_of_the_tail_is_right_or_left_alone():
    found = sympy.limit(sympy.log(DENSITY) / x**2, x, oo)
    assert found == -Rational(25, 98) or isinstance(found, sympy.Limit)


def test_code_in_c_is_written_out():
    assert sympy.ccode(DENSITY).count("exp(") == 3


def test_the_logarithm_does_not_underflow():
    expected = stats.norm.logpdf(500, 2, 0.7) + np.log(1 / 4)
    assert ArrayFunction(DENSITY, [x]).log([np.array([1000.0])]) == approx([expected])

"""Quadrature on arrays gives its bits in every arithmetic, and owns up when it cannot."""

import numpy as np
import pytest

from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, Balls, with_errors
from symbolic_bayes._numerics.array_quadrature import Quadrature

CASES = {
    "a pole": (lambda x: 1 / np.sqrt(x), 0, 4, lambda: arb(4)),
    "a pole at the top": (lambda x: 1 / np.sqrt(-x), -4, 0, lambda: arb(4)),
    "a tail": (lambda x: np.exp(-x * x), -np.inf, 0, lambda: arb.pi().sqrt() / 2),
    "a long interval": (lambda x: np.exp(-x), 0, 1e9, lambda: arb(1)),
    "a heavy tail": (lambda x: 1 / (1 + x * x), 1, np.inf, lambda: arb.pi() / 4),
}


def integrals(rule, function, lows, highs, **options):
    def integrand(x, _, weights):
        return (function(x) * weights).sum(axis=1)[:, None]

    ends = map(rule.arithmetic.array, (lows, highs))
    with np.errstate(all="ignore"):
        return with_errors(*rule.integrate(integrand, *ends, **options))[:, 0]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(
    ("arithmetic", "bits"), [(DOUBLES, 45), (DOUBLE_DOUBLES, 68), (Balls(130), 100)], ids=str
)
def test_an_integral(name, arithmetic, bits):
    function, low, high, truth = CASES[name]
    with precision(130):
        rule = Quadrature(arithmetic, bits, depth=2 * bits + 20, unit=1, gauss_below=16)
        (found,) = integrals(rule, function, [low], [high])
        assert abs(found / truth() - 1) < 2.0**-bits


def test_each_group_has_its_own_relative_accuracy():
    rule = Quadrature(DOUBLES, 40, depth=100)
    _, tiny = integrals(rule, lambda x: np.exp(-x), [0, 300], [1, 330], groups=np.arange(2))
    assert abs(tiny / (arb(-300).exp() - arb(-330).exp()) - 1) < 2.0**-39


def test_the_error_covers_a_jump():
    rule = Quadrature(DOUBLES, 40, depth=100, is_cautious=True)
    (found,) = integrals(rule, lambda x: 1.0 * (x < 0.3), [0], [1])
    assert abs(found.mid() - 0.3) < 4 * found.rad()

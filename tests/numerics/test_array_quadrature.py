"""Quadrature on arrays gives its bits in every arithmetic, and owns up when it cannot."""

import numpy as np
import pytest

from symbolic_bayes._numerics import arb, precision
from symbolic_bayes._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, Balls, with_errors
from symbolic_bayes._numerics.array_gauss import GaussRule, Terms
from symbolic_bayes._numerics.array_quadrature import Quadrature

CASES = {
    "a pole": (lambda x: 1 / np.sqrt(x), 0, 4, lambda: arb(4)),
    "a pole at the top": (lambda x: 1 / np.sqrt(-x), -4, 0, lambda: arb(4)),
    "a tail": (lambda x: np.exp(-x * x), -np.inf, 0, lambda: arb.pi().sqrt() / 2),
    "a long interval": (lambda x: np.exp(-x), 0, 1e9, lambda: arb(1)),
    "a heavy tail": (lambda x: 1 / (1 + x * x), 1, np.inf, lambda: arb.pi() / 4),
    "a smooth interval": (np.exp, 0, 3, lambda: arb(3).exp() - 1),
    "a narrow peak": (lambda x: 1 / (1 + 10**6 * x * x), -1, 2, lambda: two_angles() / 1000),
    "a tail that starts far out": (
        lambda x: 1 / (10**14 + x * x),
        0,
        np.inf,
        lambda: arb.pi() / 2e7,
    ),
}


def two_angles():
    return arb(1000).atan() + arb(2000).atan()


def by_gauss(quadrature, function, low, high, has_square_roots=False):
    """Return the integral, and the number of nodes that it took."""
    counts = []

    def integrand(x, _, weights):
        counts.append(x.size)
        terms = (function(x) * weights)[None]
        return Terms(terms.sum(axis=-1).T, terms)

    rule = GaussRule(quadrature, integrand, 10 + quadrature.bits // 2, has_square_roots)
    with np.errstate(all="ignore"):
        sums = rule.integrate(*map(quadrature.arithmetic.array, ([low], [high])))
    return with_errors(*sums)[0, 0], sum(counts)


def integrals(rule, function, lows, highs, **options):
    def integrand(x, _, weights):
        return (function(x) * weights).sum(axis=1)[:, None]

    ends = map(rule.arithmetic.array, (lows, highs))
    with np.errstate(all="ignore"):
        return with_errors(*rule.integrate(integrand, *ends, **options))[:, 0]


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(
    ("arithmetic", "bits"), [(DOUBLES, 45), (DOUBLE_DOUBLES, 68), (Balls(130), 100)], ids=str
)
@pytest.mark.parametrize("first", ["no rule", "Gauss", "Gauss for square roots"])
def test_an_integral(name, arithmetic, bits, first):
    function, low, high, truth = CASES[name]
    with precision(130):
        rule = Quadrature(
            arithmetic, bits, 2 * bits + 20, unit=1, noise=2.0 ** (4 - arithmetic.bits)
        )
        if first == "no rule":
            (found,) = integrals(rule, function, [low], [high])
        else:
            found, _ = by_gauss(rule, function, low, high, has_square_roots=first != "Gauss")
        assert abs(found / truth() - 1) < 2.0**-bits


def test_square_roots_at_the_ends_take_one_set_of_nodes():
    rule = Quadrature(DOUBLES, 40, depth=100)
    found, nodes = by_gauss(rule, lambda x: np.sqrt(1 - x * x), -1, 1, has_square_roots=True)
    assert abs(found - arb.pi() / 2) < 2.0**-40
    assert nodes == 30


@pytest.mark.parametrize("size", [1e-4, 1e-8, 1e-11])
def test_a_faint_corner_is_not_lost_under_a_smooth_part(size):
    rule = Quadrature(DOUBLES, 46, depth=100, noise=2.0**-49)
    found, _ = by_gauss(rule, lambda x: np.exp(x) + size * np.abs(x - 0.375), 0, 1)
    assert abs(found.mid() - (np.e - 1 + size * 17 / 64)) < 2.0**-42


def test_each_group_has_its_own_relative_accuracy():
    rule = Quadrature(DOUBLES, 40, depth=100)
    _, tiny = integrals(rule, lambda x: np.exp(-x), [0, 300], [1, 330], groups=np.arange(2))
    assert abs(tiny / (arb(-300).exp() - arb(-330).exp()) - 1) < 2.0**-39


def test_the_error_covers_a_jump():
    rule = Quadrature(DOUBLES, 40, depth=100, is_cautious=True)
    (found,) = integrals(rule, lambda x: 1.0 * (x < 0.3), [0], [1])
    assert abs(found.mid() - 0.3) < 4 * found.rad()

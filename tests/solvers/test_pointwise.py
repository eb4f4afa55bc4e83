"""Exact posteriors at a point."""

import pytest
import sympy
from scipy import special, stats

import symbolic_bayes as sb


@pytest.mark.parametrize("point", [1.0, 40.0, 300.0])
def test_a_posterior_in_symbols_survives_lambdify_far_out(point):
    s, t = sympy.symbols("s t")
    posterior = sb.Problem([sb.Normal(0, 1), sb.Normal(1.7, s)]).posterior(t)[0]
    log_ratio = stats.norm.logpdf(point) - stats.norm.logpdf(point, 1.7, 1.05)
    found = sympy.lambdify((s, t), posterior)(1.05, point)
    assert found == pytest.approx(special.expit(log_ratio), rel=1e-9, abs=0)

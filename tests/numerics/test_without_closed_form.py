"""What has no closed form is left as it is, or is refused with its true cause."""

import pytest
import sympy

import symbolic_bayes as sb
from symbolic_bayes._exact.integrals import ParametricIntegral

x, a = sympy.symbols("x a", positive=True)


@pytest.mark.parametrize("attempt", [sympy.simplify, ParametricIntegral.doit])
def test_an_integral_with_symbols_stays_an_integral(attempt):
    integral = ParametricIntegral(sympy.exp(-a * x), (x, 0, 1))
    assert attempt(integral) == integral


@pytest.mark.slow
def test_a_count_with_a_heavy_tail_is_not_called_wrong():
    law = sb.Density("1/(k*(k+1))", support=sympy.Range(1, sympy.oo))
    with pytest.raises(sb.Undecided, match="falls too slowly"):
        sb.Problem([law, sb.Geometric(0.4)])

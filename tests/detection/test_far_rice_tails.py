"""A test's boundary may lie very far out in the tail of one component of a mixture."""

import mpmath
import pytest

import symbolic_bayes as sb


@pytest.mark.slow
@pytest.mark.parametrize(("nu", "x"), [(2, 400_000), (100, 500), (150, 601), (0.001, 10**8)])
def test_a_far_tail_of_rice(nu, x):
    with mpmath.workdps(60):
        nu_exact = mpmath.mpf(str(nu))

        def density(t):
            return t * mpmath.exp(-(t * t + nu_exact**2) / 2) * mpmath.besseli(0, t * nu_exact)

        height, rate = density(mpmath.mpf(x)), x - nu_exact
        area = mpmath.quad(lambda u: density(x + u / rate) / height, [0, 10, 80])
        found = mpmath.mpf(sb.Rice(nu=nu, sigma=1).sf(x).evalf(25))
        assert abs(found / (height * area / rate) - 1) < 1e-23

"""Find the mass of a formula in several variables that is not recognised as any known law."""

import contextlib
from fractions import Fraction

import numpy as np
import sympy
from sympy import Expr, S

from ..._exact.quantities import ONE
from ..._inputs.numbers import exact
from ..._numerics import arb, enclose, precision
from ...distributions.multivariate.formula import JointDensity
from ...errors import InvalidInput, Undecided
from .methods.iterated.integral import integrate
from .sobol import Goal, average

# The bits to which a mass is found, and those that will do to see that it is 1.
FULL_BITS, CHECK_BITS = 57, 26
CHECKED_TO = 1e-7
STANDARD_ERRORS = 6  # an estimated mass within so many of 1 is taken to be 1
ROUNDING = 1e-9  # of an estimate whose weights are all equal, so that its standard error is 0
LARGEST_DENOMINATOR = 1000  # of a mass that is recognised from its digits


def formula_mass(law: JointDensity, normalize: bool) -> Expr:
    """Integrate a formula in the plane. Beyond it, estimate the mass, which must then be 1."""
    if law.dimension == 2:
        return _plane_mass(law, normalize)
    mass, error = average(
        lambda uniforms: law.sampler.draw(uniforms)[1],
        law.dimension,
        bound=0,
        cost=1,
        goal=Goal(np.inf),
        rng=np.random.default_rng(0),
    )
    if abs(mass - 1) < STANDARD_ERRORS * error + ROUNDING:
        return S.One
    raise (Undecided if normalize else InvalidInput)(
        f"{str(law.expr)[:200]} has a mass of about {mass:.3g}, not 1, and beyond the plane a mass "
        "is only estimated; divide the formula by its exact mass, and give the priors apart"
    )


def _plane_mass(law: JointDensity, normalize: bool) -> Expr:
    """Integrate to 17 digits. Failing that, 7 digits of 1 will do: later integrals check it."""
    weights = np.array([[ONE]])
    with contextlib.suppress(Undecided):
        return _recognised(integrate([law], None, weights, FULL_BITS)[0])
    with contextlib.suppress(Undecided):
        if not normalize and abs(integrate([law], None, weights, CHECK_BITS)[0] - 1) < CHECKED_TO:
            return S.One
    raise Undecided(
        f"the mass of {str(law.expr)[:200]} does not settle, as it has too thin a ridge, too sharp "
        "a pole or too many pieces; try coordinates in which it is smoother"
    )


def _recognised(ball: arb) -> Expr:
    """Return a small fraction times a power of pi that is right to 17 digits, or else a decimal.

    Later integrals check the mass again, so one that is off beyond 17 digits gives no wrong digit.
    """
    with precision(128):
        guesses = [
            exact(Fraction(float(ball / enclose(unit))).limit_denominator(LARGEST_DENOMINATOR))
            * unit
            for unit in (S.One, sympy.pi, 1 / sympy.pi)
            if 1 / LARGEST_DENOMINATOR < ball < LARGEST_DENOMINATOR**2
        ]
        guesses += [exact(ball.mid().str(digits, radius=False)) for digits in (*range(1, 15), 19)]
        tolerance = 2.0 ** (2 - FULL_BITS)
        return next(guess for guess in guesses if abs(enclose(guess) / ball.mid() - 1) < tolerance)

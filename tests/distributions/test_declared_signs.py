"""A user's family in which the parameters decide the sign of a factor."""

import pytest
from sympy import Rational, S, exp, log, oo

import symbolic_bayes as sb


class Falling(sb.Family):
    root: sb.Positive

    def conditions(self):
        return [self.root >= 1]

    def law(self, x):
        return sb.DensityPiece((0, 1), (self.root - x) / (self.root - S.Half))


class Tilted(sb.Family):
    slope: sb.Real

    def conditions(self):
        return [self.slope >= -1, self.slope <= 1]

    def law(self, x):
        cdf = (x + 1) / 2 + self.slope * (x**2 - 1) / 4
        return sb.DensityPiece((-1, 1), (1 + self.slope * x) / 2, cdf)


class Valley(sb.Family):
    reach: sb.Positive

    def law(self, x):
        return sb.DensityPiece((-self.reach, self.reach), 3 * x**2 / (2 * self.reach**3))


class LargerOfTwo(sb.Family):
    rate: sb.Positive

    def law(self, x):
        decay = exp(-self.rate * x)
        return sb.DensityPiece((0, oo), -2 * self.rate * decay * (decay - 1), (decay - 1) ** 2)


class Steps(sb.Family):
    slope: sb.Real
    discrete = True

    def law(self, x):
        return sb.DensityPiece((-1, 1), (1 + self.slope * x) / 3)


@pytest.mark.parametrize(
    ("classes", "error"),
    [
        ([Falling(2), sb.Beta(2, 2)], 0.398379922208767),
        ([Tilted(-0.5), Tilted(0.5)], 3 / 8),
        ([Tilted(0), Tilted(-1)], 3 / 8),
        ([Valley(1), sb.Uniform(-1, 1)], 1 / 2 - 3**-1.5),
        ([LargerOfTwo(1), sb.Exponential(1)], 3 / 8),
        ([Steps(-0.5), Steps(0.5)], 1 / 3),
    ],
)
def test_the_error(classes, error):
    assert float(sb.Problem(classes).error_value()) == pytest.approx(error, rel=1e-13)


def test_the_error_in_a_symbol():
    error = sb.Problem([Tilted("t"), Tilted(0)]).error
    assert error.subs("t", Rational(-1, 2)) == Rational(7, 16)


def test_the_log_density_is_real_where_a_squared_factor_is_negative():
    assert Valley(1).logpdf("t").subs("t", -1) == log(Rational(3, 2))

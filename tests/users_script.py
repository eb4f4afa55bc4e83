"""A user's script, which must both run and pass ``mypy --strict``."""

from fractions import Fraction
from typing import assert_type

import numpy as np
import sympy  # type: ignore[import-untyped]
from numpy.typing import NDArray

import symbolic_bayes as sb

Doubles = NDArray[np.float64]


def main() -> None:
    p = sb.Problem({"a": sb.Normal(0, 1), "b": "Normal(2, 1)"}, {"a": 0.3, "b": "7/10"})
    assert_type(p.error_estimate(1e-3).standard_error, float)
    assert_type(sb.export(p, "c"), str)
    sb.detection.neyman_pearson(p, 0.05)
    sb.learning.fit([[0.0], [1.0], [3.0], [5.0]], [0, 0, 1, 1])

    law = sb.Normal(mu=0, sigma=1)
    classes: list[sb.Univariate] = [
        sb.Normal(0, variance="1/3"),
        sb.Gamma(2, rate=Fraction(1, 3)),
        sb.StudentT(df=3, loc=1, scale=2),
        sb.Poisson(lam=sympy.Symbol("a")),
        sb.Categorical(p=[0.5, 0.5]),
        sb.GeneralizedChiSquared([2, -1], df=[1, 3], sigma=1),
        sb.Truncated("Normal(0, 1)", low=0),
        sb.Gamma.fit([1, 2, 4], scale=1),
        2 * sb.Mixture([law, "Laplace(0, 1)"], p=[0.5, 0.5]) + 1,
        1 - sb.Density("2*x", support=(0, 1)) / 2,
    ]
    sb.Independent(classes)
    plane = sb.MultivariateNormal(mu=[0, 0], cov=np.eye(2))
    student = sb.MultivariateT([0, 0], [[1, 0], [0, 1]], df=3)

    assert_type(plane, sb.MultivariateNormal)
    assert_type(law.pdf([0, 1]), Doubles)
    assert_type(law.logpdf(np.zeros(3)), Doubles)
    assert_type(law.cdf((0.5, 1)), Doubles)
    assert_type(law.sf(range(3)), Doubles)
    assert_type(law.quantile(np.linspace(0, 1)), Doubles)
    assert_type(law.mass(0, [1, 2]), Doubles)
    assert_type(law.sample(3), Doubles)
    assert_type(plane.pdf([[0, 0], [1, 1]]), Doubles)
    assert_type(student.marginal(0).cdf([0, 1]), Doubles)

    # An array has no evalf, so none of these is taken for one.
    law.pdf(1).evalf()
    law.cdf("t").evalf()
    law.sf(sympy.Symbol("t")).evalf()
    law.quantile(Fraction(1, 3)).evalf()
    law.logpdf(np.float64(1)).evalf()
    law.mass(0, "oo").evalf()
    plane.pdf([1, 1]).evalf()

    class Extreme(sb.Family):
        shape: sb.Positive
        scale: sb.Positive = 1

        def law(self, x: sympy.Expr) -> sb.DensityPiece:
            z = (x / self.scale) ** -self.shape
            return sb.DensityPiece((0, sympy.oo), self.shape * z * sympy.exp(-z) / x, sympy.exp(-z))

    assert_type(Extreme(2).subs({"a": 1}), Extreme)

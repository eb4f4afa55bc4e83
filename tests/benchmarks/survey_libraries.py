"""Check the error of every family of scipy.stats and sympy.stats, against plain sums."""

import collections
import inspect
import warnings

import numpy as np
import sympy
import sympy.stats
from scipy import stats
from scipy.stats._distr_params import distcont, distdiscrete
from sympy import Rational
from sympy.stats import crv_types, drv_types, frv_types

import symbolic_bayes as sb

GRID, COUNTS = np.linspace(-9, 11, 200_001) + 1e-7, np.arange(60)
THIRD = Rational(1, 3)
# Any other family gets 2, 3, 4 and so on.
PARAMETERS = {
    **dict.fromkeys(["Bernoulli", "Coin", "Geometric", "Logarithmic"], [THIRD]),
    **dict.fromkeys(["Binomial", "NegativeBinomial"], [5, THIRD]),
    "DiscreteUniform": [[1, 2, 5]],
    "FlorySchulz": [THIRD],
    "Hypergeometric": [10, 4, 3],
    "RobustSoliton": [8, THIRD, Rational(1, 10)],
    "Trapezoidal": [0, 1, 2, 4],
    "Triangular": [0, 3, 1],
}
# sympy.stats writes these formulas beyond their supports.
SUPPORTS = {"Davis": (4, 99), "Frechet": (0, 99), "Kumaraswamy": (0, 1), "PowerFunction": (3, 4)}


def scipy_laws():
    for name, shapes in distcont + distdiscrete:
        if isinstance(name, str):
            law = getattr(stats, name)(*(np.round(shape, 2).tolist() for shape in shapes))
            if hasattr(law, "pmf"):
                yield name, law, lambda law=law: law.pmf(COUNTS)
            else:
                once = abs(GRID) < np.pi if name == "vonmises" else 1
                yield name, law, lambda law=law, once=once: law.pdf(GRID) * once


def sympy_heights(name, variable):
    law, x = variable.pspace.distribution, sympy.Symbol("x", real=True)
    if hasattr(law, "dict"):
        return np.array([float(law.dict.get(k, 0)) for k in map(sympy.Integer, COUNTS)])
    if variable.pspace.is_Discrete:
        return np.array(
            [float(law.pdf(k)) if k in law.set else 0 for k in map(sympy.Integer, COUNTS)]
        )
    low, high = map(float, SUPPORTS.get(name) or (law.set.inf, law.set.sup))
    heights = sympy.lambdify(x, law.pdf(x).doit(), ["scipy", "numpy"])(GRID)
    return np.where((low < GRID) & (high > GRID), np.nan_to_num(heights), 0)


def sympy_laws():
    for name in sorted({*crv_types.__all__, *drv_types.__all__, *frv_types.__all__}):
        if not name.endswith("RV"):
            family = getattr(sympy.stats, name)
            needed = sum(
                p.default is p.empty for p in inspect.signature(family).parameters.values()
            )
            variable = family("X", *PARAMETERS.get(name, range(2, needed + 1)))
            yield name, variable, lambda name=name, variable=variable: sympy_heights(name, variable)


def outcome(name, law, heights):
    try:
        discrete = sb.Problem([law]).classes[0].discrete
        found = float(
            sb.Problem([law, sb.Poisson(3) if discrete else sb.Normal(1, 1)]).error_value()
        )
    except sb.InvalidInput as error:
        print(f"{name}: {str(error)[:150]}")
        return "refused"
    least = np.minimum(
        heights(), stats.poisson(3).pmf(COUNTS) if discrete else stats.norm(1).pdf(GRID)
    )
    wanted = (least.sum() if discrete else np.trapezoid(least, GRID)) / 2
    if abs(found - wanted) > 3e-5:
        print(f"{name}: {found}, not {wanted}")
        return "wrong"
    return "right"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for laws in (scipy_laws, sympy_laws):
        print(laws.__name__, dict(collections.Counter(outcome(*law) for law in laws())))

"""Random densities typed as text, and an oracle that adds up NumPy values on a fine grid."""

import re

import numpy as np
import sympy

# In z = (x - m)/s and two shapes. A density is a body with a mass, times any positive factor.
BODIES = [
    "exp(-z^2/2)",
    "exp(-abs(z)^(1+a))",
    "exp(-z^4 + a*z^2 + z/b)",
    "exp(-cosh(z))",
    "exp(-sqrt(a + z^2))",
    "exp(a*z - exp(z))",
    "sech(z)^a",
    "exp(-asinh(z)^2)",
    "exp(-sinh(a*asinh(z) - b/3)^2/2)*cosh(a*asinh(z) - b/3)/sqrt(1 + z^2)",
    "1/(1 + z^4)^(1+a)",
    "(1 + z^2/a)^(-2-b)",
    "exp(-z^2) + a*exp(-4*(z-b)^2)",
    "max(0, 1 - z^2/4)^(1+a)",
    "piecewise(z > 0, z^(1+a)*exp(-z^b))",
    "piecewise(z > 0, exp(-log(z)^2/a))",
    "piecewise(z < 0, exp(a*z), exp(-z^2))",
    "erfc(abs(z))",
    "min(1/2, exp(-z^2))",
]
FACTORS = [
    "1",
    "1",
    "1",
    "(1 + erf(a*z))",
    "(2 + tanh(b*z))",
    "(1 + z^2)",
    "(z - a)^2",
    "(2 + atan(z))",
    "log(2 + z^2)",
    "1/(1 + exp(-b*z))",
    "(1 + abs(z - a))",
    "(2 + sin(b*z))*exp(-z^2/8)",
    "cos(z)^2*exp(-z^2/4)",
]


def random_formulas(rng, scale=1):
    """Return two formulas in x with finite masses. One pair in four is one shape at m and at -m."""

    def draw():
        m, s, a, b = (
            round(rng.uniform(*ends), rng.choice([1, 2])) for ends in [(-2, 2)] + [(0.6, 2)] * 3
        )
        text = f"({rng.choice(BODIES)})*{rng.choice(FACTORS)}"
        return re.sub(r"\ba\b", str(a), re.sub(r"\bb\b", str(b), text)), m or 1, s

    text, m, s = first = draw()
    pair = first, (text, -m, s) if rng.random() < 0.25 else draw()
    return [re.sub(r"\bz\b", f"((x/{scale} - ({m}))/{s})", text) for text, m, s in pair]


def check_against_sums(problem, scale=1):
    """The error to five digits, and the winner at each point of the grid where it is clear."""
    u = np.linspace(-9, 9, 400_001) + 1e-9
    grid, widths = scale * np.sinh(u), np.cosh(u)
    with np.errstate(all="ignore"):
        functions = (
            sympy.lambdify(problem.x, part.expr.doit(), ["scipy", "numpy"])
            for part in problem.classes
        )
        heights = np.array([np.nan_to_num(function(grid)) for function in functions])
    heights /= (heights @ widths)[:, None]
    wanted, found = heights.min(axis=0) @ widths / 2, float(problem.error_value())
    assert abs(found - wanted) <= 3e-5 * wanted + 1e-8, f"error {found}, not {wanted}"
    clear = np.abs(heights[0] - heights[1]) > 1e-3 * heights.max(axis=0) + 1e-15
    assert (problem.classify(grid[clear][::50]) == heights[:, clear].argmax(axis=0)[::50]).all()

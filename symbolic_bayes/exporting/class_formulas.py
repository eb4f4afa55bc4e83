"""The formula of log(q f) for each class, for Maple, Mathematica and LaTeX."""

from collections.abc import Iterator

import sympy
from sympy import Basic, Expr, Float, Rational, S

from .._exact.constants import HeldRational
from .._exact.forms import height
from .._solvers.equations import discriminant
from ..distributions.distribution import Distribution
from ..distributions.independent import Independent
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.elliptical import Elliptical
from ..errors import InvalidInput
from ..problem import Problem
from .densities import only_where
from .scores import Definition, equation, label_of

DOUBLE_DIGITS, LATEX_DIGITS = 17, 6  # of a long fraction
MAX_TERMS = 10_000  # of the quadratic forms of the classes, in a formula


def with_decimals(formula: Basic, digits: int | None) -> Basic:
    """Write as decimals the long fractions that fitted floats lead to, unless ``digits`` is None.

    Digits before the point come on top, as a large offset would otherwise swallow the differences.
    """
    if digits is None:
        return formula
    values = {x: x for x in formula.atoms(Rational) if x.q > 1}
    values |= {x: x.value for x in formula.atoms(HeldRational)}
    long = {x: value for x, value in values.items() if height(value) > 10**digits}
    return formula.xreplace(
        {x: Float(v, digits + len(str(abs(v.p) // v.q)) - 1) for x, v in long.items()}
    )


class ClassFormulas:
    """Writes each class out in full. A subclass defines a part once, and refers to it."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.variables, self.priors = problem, problem.variables, problem.priors
        self.labels = list(map(label_of, problem.labels))  # in LaTeX

    def log_prior(self, index: int) -> Expr:
        """Return log(q), which for a prior of 0 is -oo, and not SymPy's complex infinity."""
        prior = self.priors[index]
        return S.NegativeInfinity if prior == 0 else sympy.log(prior)

    def discriminants(self, digits: int | None) -> Iterator[Expr]:
        """Yield log(q f) for each class. On its subspace, a singular class outweighs wider ones."""
        laws, point = self.problem.classes, self.variables
        if sum(map(_quadratic_terms, laws)) > MAX_TERMS:
            raise InvalidInput(
                f"these formulas would have over {MAX_TERMS:,} terms; export to Python, C, Octave "
                "or R"
            )
        pairs = zip(laws, self.priors)
        singular = [law for law, prior in pairs if law.is_singular and prior != 0]
        for label, law in zip(self.problem.labels, laws):
            elsewhere = (
                ~other.affine_support(*point) for other in singular if other.rank < law.rank
            )
            inside = sympy.And(law.affine_support(*point), *elsewhere)
            yield with_decimals(only_where(discriminant(self.problem.spec, label), inside), digits)

    def with_parts(self, definitions: list[Definition]) -> list[Definition]:
        """Return some definitions, after those of the parts that they refer to."""
        return definitions

    def lines(self, digits: int | None) -> list[str]:
        """Return the lines of LaTeX that define each g = q f."""
        pairs = zip(self.labels, self.discriminants(digits))
        return [line for label, log in pairs for line in equation(rf"\ln g_{{{label}}}", log)]


def _quadratic_terms(law: Distribution) -> int:
    """Count the terms of the dense quadratic forms in a class."""
    if isinstance(law, Mixture | Independent):
        return sum(map(_quadratic_terms, law.components))
    if isinstance(law, Elliptical) and not law.free_symbols:
        is_dense = (law.arrays[1] != 0).sum() > law.dimension
        return law.dimension**2 // 2 if is_dense else 0
    return 0

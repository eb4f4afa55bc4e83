"""The formula of log(q f) for each class, for Maple, Mathematica and LaTeX."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy
from sympy import Basic, Expr, Float, Function, Rational

from .._documents.printers import added, as_latex
from .._exact.constants import Constant, HeldRational
from .._exact.forms import height, split_logarithm
from .._exact.matrices import is_rational
from .._exact.quantities import to_expr
from .._roots.kde.nodes import KernelMass
from .._solvers.equations import discriminant
from ..distributions.continuous import Normal
from ..distributions.distribution import Distribution
from ..distributions.independent import Independent
from ..distributions.kernel_density import KernelDensity
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.elliptical import Elliptical
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput
from ..problem import Problem
from .densities import SQUARE, only_where, standard_density
from .scores import (
    Definition,
    MeanOfShifts,
    SumOfSquares,
    broken_equation,
    equation,
    factor_of,
    label_of,
)

DOUBLE_DIGITS, LATEX_DIGITS = 17, 6  # of a long fraction
MAX_TERMS = 10_000  # of the quadratic forms of the classes, in a formula
LEAST_WHITENED = 9  # dimensions; a smaller quadratic form is quick to write out, and easier to read
KERNEL_DIGITS = 30  # of a boundary, whose equation would hold every sample
LEAST_KERNELS = 5  # a shorter mixture is easier to read written out
MAX_LISTED = 16  # centres in LaTeX, as of a signal constellation; more are a sample


def with_decimals(formula: Basic, digits: int) -> Basic:
    """Write as decimals the long fractions that fitted floats lead to.

    Digits before the point come on top, as a large offset would otherwise swallow the differences.
    """
    values = {x: x for x in formula.atoms(Rational) if x.q > 1}
    values |= {x: x.value for x in formula.atoms(HeldRational)}
    long = {x: value for x, value in values.items() if height(value) > 10**digits}
    return formula.xreplace(
        {x: Float(v, digits + len(str(abs(v.p) // v.q)) - 1) for x, v in long.items()}
    )


def formulas_of(problem: Problem) -> "ClassFormulas":
    """Return the shortest way to write the classes of a problem."""
    classes = problem.classes
    estimates = [found for found in map(_as_kernel_estimate, classes) if found]
    if len(estimates) == len(classes):
        return KernelFormulas(problem, estimates)
    large = [law for law in classes if isinstance(law, Elliptical) and _can_whiten(law)]
    if len(large) == len(classes) and any(map(_has_long_inverse, large)):
        return WhitenedFormulas(problem, large)
    return ClassFormulas(problem)


class ClassFormulas:
    """Writes each class out in full. A subclass defines a part once, and refers to it."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.variables = problem, problem.variables
        self.labels = list(map(label_of, problem.labels))  # in LaTeX

    def discriminants(self) -> Iterator[Expr]:
        """Yield log(q f) for each class. On its subspace, a singular class outweighs wider ones."""
        laws, point = self.problem.classes, self.variables
        if sum(map(_quadratic_terms, laws)) > MAX_TERMS:
            raise InvalidInput(
                f"these formulas would have over {MAX_TERMS:,} terms; export to Python, C, Octave "
                "or R"
            )
        pairs = zip(laws, self.problem.priors)
        singular = [law for law, prior in pairs if law.is_singular and prior != 0]
        for label, law in zip(self.problem.labels, laws):
            elsewhere = (
                ~other.affine_support(*point) for other in singular if other.rank < law.rank
            )
            inside = sympy.And(law.affine_support(*point), *elsewhere)
            yield only_where(discriminant(self.problem.spec, label), inside)

    def with_parts(self, definitions: list[Definition]) -> list[Definition]:
        """Return some definitions, after those of the parts that they refer to."""
        return definitions

    def lines(self, discriminants: Sequence[Expr]) -> list[str]:
        """Return the lines of LaTeX that define each g = q f."""
        pairs = zip(self.labels, discriminants)
        return [line for label, log in pairs for line in equation(rf"\ln g_{{{label}}}", log)]


def _quadratic_terms(law: Distribution) -> int:
    """Count the terms of the dense quadratic forms in a class."""
    if isinstance(law, Mixture | Independent):
        return sum(map(_quadratic_terms, law.components))
    if isinstance(law, Elliptical) and not law.free_symbols:
        is_dense = (law.arrays[1] != 0).sum() > law.dimension
        return law.dimension**2 // 2 if is_dense else 0
    return 0


def _can_whiten(law: Elliptical) -> bool:
    return law.dimension >= LEAST_WHITENED and not law.free_symbols and not law.is_singular


def _has_long_inverse(law: Elliptical) -> bool:
    """Whether the exact quadratic form would be written in decimals in any case."""
    if law.is_rounded:
        return True
    inverse = law.precision_values
    return is_rational(inverse) and any(entry.q > 10**DOUBLE_DIGITS for entry in inverse.flat)


class WhitenedFormulas(ClassFormulas):
    """Defines each class's squared distance as a sum of squares, with coefficients in doubles."""

    def __init__(self, problem: Problem, laws: Sequence[Elliptical]) -> None:
        super().__init__(problem)
        self.laws = laws

    def _discriminant(self, index: int, square: Expr) -> Expr:
        law = self.laws[index]
        radial = split_logarithm(standard_density(law)).xreplace({SQUARE: square})
        volume = Float(law.whitening.log_determinant / 2, DOUBLE_DIGITS)
        return sympy.log(self.problem.priors[index]) - volume + radial

    def discriminants(self) -> Iterator[Expr]:
        for k, law in enumerate(self.laws):
            gaps = (x - centre for x, centre in zip(self.variables, law.location))
            yield self._discriminant(k, Function(f"square{k}")(*gaps))

    def with_parts(self, definitions: list[Definition]) -> list[Definition]:
        squares = (SumOfSquares(law.whitening.matrix.tolist()) for law in self.laws)
        parts = [Definition(f"square{k}", self.variables, each) for k, each in enumerate(squares)]
        return parts + definitions

    def lines(self, discriminants: Sequence[Expr]) -> list[str]:
        lines = []
        for k, (label, law) in enumerate(zip(self.labels, self.laws)):
            log = self._discriminant(k, sympy.Symbol("r") ** 2).evalf(LATEX_DIGITS)
            lines += equation(rf"\ln g_{{{label}}}", log)
            lines.append(rf"\text{{where }} r^2 &= \sum_{{j=1}}^{{{law.dimension}}} z_j^2")
            for j, (x, centre) in enumerate(zip(self.variables, law.location), 1):
                lines += equation(f"u_{{{j}}}", with_decimals(x - centre, LATEX_DIGITS))
            for j, row in enumerate(law.whitening.matrix.tolist(), 1):
                lines += _linear_form(f"z_{{{j}}}", row)
        return lines


def _linear_form(name: str, weights: Sequence[float]) -> list[str]:
    """Return name = the sum of weight*u_j in LaTeX, without the seconds that SymPy would take."""
    terms = []
    for j, weight in enumerate(weights, 1):
        digits, _, exponent = f"{weight:.{LATEX_DIGITS}g}".partition("e")
        power = rf" \cdot 10^{{{int(exponent)}}}" if exponent else ""
        if weight:
            terms.append(f"{digits}{power} u_{{{j}}}")
    return broken_equation(name, added(terms), r"\approx")


class KernelEstimate(NamedTuple):
    """A class that is the mean of one kernel, moved to each of some centres."""

    kernel: Distribution
    centres: Sequence[Sequence[Rational]]


def _as_kernel_estimate(law: Distribution) -> KernelEstimate | None:
    """Return a class as shifts of a kernel, if it is a KDE or an even mixture of equal normals."""
    if isinstance(law, KernelDensity):
        centres = [[to_expr(x)] for x, count in law.kernels.exactly() for _ in range(count)]
        return KernelEstimate(Normal(0, law.bandwidth), centres)
    if not isinstance(law, Mixture) or law.free_symbols or law.is_singular:
        return None
    normals = [part for part in law.components if isinstance(part, MultivariateNormal)]
    if len(normals) < max(len(law.components), LEAST_KERNELS) or len(set(law.weights)) > 1:
        return None
    if not all(map(normals[0].shares_shape, normals)):
        return None
    centres = [list(map(to_expr, normal.mean_values)) for normal in normals]
    if not all(x.is_Rational for centre in centres for x in centre):
        return None
    return KernelEstimate(MultivariateNormal([0] * law.dimension, normals[0].covariance), centres)


class KernelFormulas(ClassFormulas):
    """Defines each kernel estimate once, as a mean of shifts of its kernel."""

    def __init__(self, problem: Problem, estimates: Sequence[KernelEstimate]) -> None:
        super().__init__(problem)
        self.estimates = estimates

    def discriminants(self) -> Iterator[Expr]:
        for k, prior in enumerate(self.problem.priors):
            yield sympy.log(prior) + sympy.log(Function(f"density{k}")(*self.variables))

    def with_parts(self, definitions: list[Definition]) -> list[Definition]:
        point, found, names = self.variables, [], {}
        for k, (kernel, centres) in enumerate(self.estimates):
            formula = with_decimals(kernel.density(*point), KERNEL_DIGITS)
            found.append(Definition(f"kernel{k}", point, formula))
            found.append(Definition(f"density{k}", point, MeanOfShifts(f"kernel{k}", centres)))
            if len(point) == 1:
                names[self.problem.classes[k].density(*point)] = Function(f"density{k}")(*point)
        for name, arguments, value in definitions:
            assert isinstance(value, sympy.Basic)
            numbers = (x for x in value.atoms(Constant, KernelMass) if x.is_number)
            decimals = {x: x.evalf(KERNEL_DIGITS) for x in numbers}
            found.append(Definition(name, arguments, value.xreplace(names | decimals)))
        return found

    def lines(self, discriminants: Sequence[Expr]) -> list[str]:
        lines = []
        priors = self.problem.priors
        for label, prior, (kernel, centres) in zip(self.labels, priors, self.estimates):
            log = with_decimals(kernel.log_density(*self.variables), LATEX_DIGITS)
            total = rf"\sum_{{j=1}}^{{{len(centres)}}} K_{{{label}}}(u - u_j)"
            lines += equation(rf"\ln K_{{{label}}}", log)
            lines.append(rf"g_{{{label}}}(u) &= {factor_of(prior / len(centres))}{total}")
            if len(centres) <= MAX_LISTED:
                for j, centre in enumerate(centres, 1):
                    shown = as_latex(with_decimals(sympy.Tuple(*centre), LATEX_DIGITS))
                    lines.append(rf"u_{{{j}}} &= {shown}")
        return [*lines, r"&\quad \text{where the } u_j \text{ are the centres of the class}"]

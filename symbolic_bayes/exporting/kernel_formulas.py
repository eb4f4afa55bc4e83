"""Kernel estimates for Maple, Mathematica and LaTeX, with each kernel defined once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import sympy
from sympy import Expr, Function, Rational

from .._documents.printers import as_latex
from .._exact.constants import Constant
from .._exact.quantities import to_expr
from .._roots.kde.nodes import KernelMass
from ..distributions.continuous import Normal
from ..distributions.distribution import Distribution
from ..distributions.kernel_density import KernelDensity
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.normal import MultivariateNormal
from ..problem import Problem
from .class_formulas import LATEX_DIGITS, ClassFormulas, with_decimals
from .scores import Definition, MeanOfShifts, equation, factor_of

KERNEL_DIGITS = 30  # of a boundary, whose equation would hold every sample
LEAST_KERNELS = 5  # a shorter mixture is easier to read written out
MAX_LISTED = 16  # centres in LaTeX, as of a signal constellation; more are a sample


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

    @classmethod
    def attempt(cls, problem: Problem) -> Self | None:
        """Return the formulas, if each class is a kernel estimate."""
        estimates = [found for found in map(_as_kernel_estimate, problem.classes) if found]
        return cls(problem, estimates) if len(estimates) == len(problem.classes) else None

    def discriminants(self, digits: int | None) -> Iterator[Expr]:
        for k in range(len(self.estimates)):
            log = self.log_prior(k) + sympy.log(Function(f"density{k}")(*self.variables))
            yield with_decimals(log, digits)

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

    def lines(self, digits: int | None) -> list[str]:
        lines = []
        for label, prior, (kernel, centres) in zip(self.labels, self.priors, self.estimates):
            log = with_decimals(kernel.log_density(*self.variables), LATEX_DIGITS)
            total = rf"\sum_{{j=1}}^{{{len(centres)}}} K_{{{label}}}(u - u_j)"
            lines += equation(rf"\ln K_{{{label}}}", log)
            lines.append(rf"g_{{{label}}}(u) &= {factor_of(prior / len(centres))}{total}")
            if len(centres) <= MAX_LISTED:
                for j, centre in enumerate(centres, 1):
                    shown = as_latex(with_decimals(sympy.Tuple(*centre), LATEX_DIGITS))
                    lines.append(rf"u_{{{j}}} &= {shown}")
        return [*lines, r"&\quad \text{where the } u_j \text{ are the centres of the class}"]

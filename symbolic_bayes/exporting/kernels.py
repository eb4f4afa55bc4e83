"""The formulas of a rule fitted by kernels. Each class is written once, as a mean of shifts of one kernel."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr, Function

from .._exact.nodes import Constant
from .._roots.kde.nodes import KernelMass
from ..distributions.continuous import Normal
from ..distributions.multivariate.normal import MultivariateNormal
from .problems import BayesRule, factor_of, label_of, shortened
from .rule import Definition, Shifts, equation

DIGITS = 30  # of a boundary, whose equation would hold every sample


class KernelRule(BayesRule):
    problem: Any

    def _kernel(self, law: Any) -> Any:
        """Return the normal law whose shifts make up a class."""
        if len(self.variables) == 1:
            return Normal(0, law.bandwidth)
        return MultivariateNormal(
            [0] * len(self.variables), getattr(law, "components", [law])[0].covariance
        )

    def _discriminants(self, digits: int) -> Iterator[Expr]:
        for k, prior in enumerate(self.problem.priors):
            yield sympy.log(prior) + sympy.log(Function(f"density{k}")(*self.variables))

    def definitions(self) -> list[Definition]:
        (values, places), point, found, names = self.problem.samples, self.variables, [], {}
        for k, law in enumerate(self.problem.classes):
            rows = [[Fraction(repr(x)) for x in row] for row in values[places == k].tolist()]
            found.append(
                Definition(f"kernel{k}", point, shortened(self._kernel(law).density(*point), 30))
            )
            found.append(Definition(f"density{k}", point, Shifts(f"kernel{k}", rows)))
            if len(point) == 1:
                names[law.density(*point)] = Function(f"density{k}")(*point)
        for name, arguments, value in super().definitions():
            decimals = {
                x: x.evalf(DIGITS) for x in value.atoms(Constant, KernelMass) if x.is_number
            }
            found.append(Definition(name, arguments, value.xreplace(names | decimals)))
        return found

    def _discriminant_lines(self) -> list[str]:
        lines = []
        for k, (label, law) in enumerate(
            zip(map(label_of, self.problem.labels), self.problem.classes)
        ):
            log = shortened(self._kernel(law).log_density(*self.variables), 6)
            share = factor_of(
                self.problem.priors[k] / (count := int(sum(self.problem.samples[1] == k)))
            )
            lines += equation(rf"\ln K_{{{label}}}", log)
            lines.append(
                rf"g_{{{label}}}(u) &= {share}\sum_{{j=1}}^{{{count}}} K_{{{label}}}(u - u_j)"
            )
        return [*lines, r"&\quad \text{where the } u_j \text{ are the rows of the class}"]

"""The problem that sees only some of the variables."""

from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol

from .._exact.cases.merging import leaves, merged
from .._exact.cases.splitting import CaseSymbols, split
from .._exact.computed import NumericConstant
from .._exact.constants import NumericIntegral
from .._exact.forms import piecewise, substitute
from .._exact.quantities import BASE_BITS, to_expr
from .._inputs.symbols import read_variables
from .._numerics import precision
from .._solvers.spec import ProblemSpec
from ..distributions.density import Density
from ..distributions.distribution import Distribution
from ..distributions.formulas.on_line import UnivariateDensity
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.formula import JointDensity
from ..distributions.reading.binding import read_classes
from ..errors import InvalidInput, NoClosedForm


def marginal_spec(spec: ProblemSpec, variables: object) -> ProblemSpec:
    """Return the spec in some of its variables, which are matched by name."""
    if spec.is_vector_form:
        raise InvalidInput("these classes list no variables to choose from; give their size first")
    names = [x.name for x in spec.variables]
    if isinstance(variables, str) and variables in names:  # a column's name may have spaces
        variables = [Symbol(variables)]
    wanted = [x.name for x in read_variables(() if variables is None else variables) or ()]
    if unknown := [name for name in wanted if name not in names]:
        raise InvalidInput(f"{unknown[0]} is not a variable; this problem has {names!r:.200}")
    axes = [names.index(name) for name in wanted]
    kept = tuple(spec.variables[axis] for axis in axes)
    if kept == spec.variables:
        return spec
    with precision(BASE_BITS):
        laws = [_marginal(law, axes, spec.variables) for law in spec.classes]
        for label, law in zip(spec.labels, laws):
            if len(kept) == 1 and not law.rank:
                raise InvalidInput(
                    f"{kept[0]} is constant in class {label!r}, so it has no density; keep another "
                    "variable too"
                )
        classes, _ = read_classes(laws, spec.labels, kept, find_mass=lambda law, normalize: S.One)
    return replace(spec, classes=tuple(classes), variables=kept)


def _marginal(law: Distribution, axes: list[int], variables: Sequence[Symbol]) -> Distribution:
    if isinstance(law, Mixture) and any(isinstance(part, JointDensity) for part in law.components):
        return law.of([_marginal(part, axes, variables) for part in law.components])
    if not isinstance(law, JointDensity):
        return law.marginal(axes)
    density = law.density(*variables)
    for axis, x in enumerate(variables):
        if axis not in axes:
            density = _integrated_out(density, x, law)
    return Density(density, tuple(variables[axis] for axis in axes))


def _integrated_out(density: Expr, x: Symbol, law: Distribution) -> Expr:
    """Find the mass along one variable, as on the line with the rest for symbols."""

    def mass(scope: CaseSymbols) -> Expr:
        section = UnivariateDensity(substitute(density, scope.values), (x,))
        found = to_expr(section.formula_mass)
        if found.has(NumericIntegral, NumericConstant, sympy.Integral):
            raise NoClosedForm
        return scope.restored(found)

    try:
        tree = split(sorted(density.free_symbols - {x}, key=str), [], mass)
    except NoClosedForm:
        raise NoClosedForm(
            f"the integral of {law!r:.200} over {x} has no formula; fit a class to that column of "
            "a sample instead"
        ) from None
    return piecewise(
        [*((value, case) for value, case in leaves(merged(tree)) if value != 0), (S.Zero, S.true)]
    )

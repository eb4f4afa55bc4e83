"""Reduce a problem to the smaller one in a sufficient statistic, and repeat a problem."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, S, Symbol

from .._exact.cases.relations import Assumption
from .._exact.naming import unused_stem
from .._exact.quantities import BASE_BITS
from .._inputs.numbers import exact
from .._inputs.symbols import in_symbols
from .._numerics import precision
from ..distributions.density import Density
from ..distributions.distribution import Distribution
from ..distributions.vectors.normal import DISTANCE
from ..distributions.vectors.repeated import Repeated, repeated
from ..distributions.vectors.vector_form import Statistic, VectorForm, with_variables
from ..errors import InvalidInput, NoClosedForm
from .cases import split_spec
from .line.partition import line_classes
from .spec import ProblemSpec

DISTANCE_STEMS = "Delta", "delta", "D"


@dataclass(frozen=True)
class Reduction:
    """``spec`` has the same error, risk and ROC as the problem that ``statistic`` is taken from."""

    statistic: Statistic
    spec: ProblemSpec

    @property
    def name(self) -> Symbol | sympy.Tuple:
        """What the statistic is called: the variable of the smaller problem, or its variables."""
        variables = self.spec.variables
        return variables[0] if self.spec.is_on_line else sympy.Tuple(*variables)

    @property
    def formulas(self) -> tuple[Expr, ...]:
        """What each variable of the smaller problem stands for."""
        return _coordinates_of(self.statistic.formula)

    def written_out(self, formula: sympy.Basic) -> sympy.Basic:
        """Return a result of the smaller problem in the parameters of the larger."""
        for definition in reversed(self.statistic.definitions):
            formula = formula.xreplace({definition.lhs: definition.rhs})
        return formula

    def at_the_point(self, formula: sympy.Basic) -> sympy.Basic:
        """Return a formula in the statistic as one in the observations."""
        return self.written_out(formula).xreplace(dict(zip(self.spec.variables, self.formulas)))


def reduction_of(spec: ProblemSpec, others: Iterable[Symbol] = ()) -> Reduction | None:
    """Return the problem in a sufficient statistic, if one with a known law is found.

    The statistic is named unlike the problem's symbols, and unlike ``others``.
    """
    statistic = _statistic_of(spec)
    if statistic is None:
        return None
    taken = spec.all_symbols.union(others)
    if statistic.definitions:
        distance = Symbol(unused_stem(DISTANCE_STEMS, taken), positive=True)
        statistic = statistic.renamed({DISTANCE: distance})
    classes, variables = with_variables(statistic.laws, unused_stem("TUS", taken))
    smaller = replace(spec, classes=tuple(classes), variables=variables)
    # A count or a size may enter the statistic's laws in a way that no longer shows its sign.
    constraints = dict.fromkeys(rule for law in spec.classes for rule in law.constraints())
    signs = [
        Assumption(expr, S.Zero, sympy.Gt)
        for expr, allows_zero in constraints
        if spec.is_vector_form and expr.is_Symbol and not (allows_zero or expr.is_positive)
    ]
    return Reduction(statistic, smaller.assuming([*spec.assumptions, *signs]))


def required_reduction(spec: ProblemSpec) -> Reduction:
    """Return the problem in a sufficient statistic, or say that there is none."""
    with precision(BASE_BITS):
        reduction = reduction_of(spec)
    if reduction is None:
        raise NoClosedForm(
            "these classes have no sufficient statistic with a known law but the whole point; "
            "error_value and error_estimate need none"
        )
    return reduction


def on_line_if_possible(spec: ProblemSpec) -> ProblemSpec:
    """Return listed classes in their statistic if that is one number, and else as they are."""
    if spec.is_on_line or spec.is_vector_form:
        return spec
    with precision(BASE_BITS):
        reduction = reduction_of(spec)
    return reduction.spec if reduction and reduction.spec.is_on_line else spec


def _statistic_of(spec: ProblemSpec) -> Statistic | None:
    if spec.is_on_line:
        return Statistic(spec.variables[0], spec.classes, "the observation")
    vectors = [law for law in spec.classes if isinstance(law, VectorForm)]
    if not vectors:
        return _in_space(spec.classes, spec.variables)
    found = vectors[0].statistic_of(vectors, spec.variables[0])
    observations = [law for law in vectors if isinstance(law, Repeated)]
    if observations and (found is None or isinstance(found.formula, sympy.Tuple)):
        return _of_reduced_observations(observations, spec.variables[0]) or found
    return found


def _in_space(classes: Sequence[Distribution], point: Sequence[Expr]) -> Statistic | None:
    if classes[0].dimension == 1:
        return None
    from .space.statistics import smallest_statistic  # it loads NumPy

    found = smallest_statistic(classes)
    return found and Statistic(_as_one(found.at(point)), found.laws, found.description)


def _as_one(formulas: Sequence[Expr]) -> Expr | sympy.Tuple:
    return formulas[0] if len(formulas) == 1 else sympy.Tuple(*formulas)


def _coordinates_of(formula: Expr | sympy.Tuple) -> tuple[Expr, ...]:
    return formula.args if isinstance(formula, sympy.Tuple) else (formula,)


def _of_reduced_observations(classes: Sequence[Repeated], point: Expr) -> Statistic | None:
    """Take the statistic of each observation, and then sum those up, or else list them."""
    first, singles = classes[0], [law.single for law in classes]
    if isinstance(first.single, VectorForm):
        return None
    each = _in_space(singles, first.observation(point))
    if each is None:
        return None
    (index, _, count), formulas = first.limits, _coordinates_of(each.formula)
    smaller = [Repeated(law, count) for law in each.laws]
    inner = sympy.IndexedBase(sympy.Dummy(), real=True)
    summary = smaller[0].statistic_of(smaller, inner)
    if summary is not None and not summary.formula.has(sympy.MatrixSymbol):
        meanings = dict(zip(smaller[0].observation(inner), formulas))
        words = f"{summary.description}, each reduced to {each.description}"
        return Statistic(summary.formula.xreplace(meanings), summary.laws, words)
    laws = [repeated(law, count) for law in each.laws]
    if any(isinstance(law, VectorForm) for law in laws):
        return None
    listed = [own.xreplace({index: S(k + 1)}) for k in range(count) for own in formulas]
    return Statistic(_as_one(listed), laws, f"{each.description}, for each observation")


def repeated_spec(spec: ProblemSpec, observations: object) -> ProblemSpec:
    """Return the problem of several independent observations, all of one class."""
    count: Expr = in_symbols(exact(observations, "the number of observations"), spec.all_symbols)
    if count == 1:
        return spec
    if spec.is_on_line and any(isinstance(law, Density) for law in spec.classes):
        # A statistic is read from the shape of a typed formula, so its mass is checked here.
        with contextlib.suppress(NoClosedForm):
            split_spec(spec, lambda case, _: [law.terms for law in line_classes(case)])
    first, *others = spec.variables
    name = "x" if others else first.name
    classes, variables = with_variables([repeated(law, count) for law in spec.classes], name)
    larger = replace(spec, classes=tuple(classes), variables=variables)
    if clash := {x.name for x in variables} & {symbol.name for symbol in larger.free_symbols}:
        raise InvalidInput(f"{min(clash)} is both an observation and a parameter; rename it")
    return larger

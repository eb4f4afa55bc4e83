"""Choose the way to the probability of an event under one class."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import sympy
from sympy import Dummy, Expr, S
from sympy.core.relational import Relational

from ...._exact import matrices
from ...._exact.forms import power
from ...._exact.quantities import INFINITY, guarded, sign, to_expr
from ....distributions.distribution import Distribution
from ....distributions.independent import Independent
from ....distributions.mixtures import Mixture
from ....distributions.multivariate.elliptical import Elliptical
from ....distributions.multivariate.normal import MultivariateNormal
from ....distributions.univariate import Univariate
from ....errors import NoClosedForm
from ...line.events import probability_of
from ..patterns.blocks import independent_coordinates
from ..reduction import as_elliptical
from .event import Event, QuadraticFunction, cells_of, put_in
from .numerical import integrated, require_integrable, summed
from .plane import plane_probability
from .quadrics import quadric_probability

MAX_COMPONENTS = 50  # of a mixture in space, each of which is solved on its own
INEQUALITIES = (sympy.Gt, sympy.Ge, sympy.Lt, sympy.Le)


def probability(event: Event, law: Distribution) -> Expr:
    """Return the probability of an event, or raise ``Undecided`` if no way gives its digits."""
    event = event.settled()
    if event.condition in (S.true, S.false):
        return S.One if event.condition else S.Zero
    if law.is_singular and isinstance(law, Elliptical):
        return _on_flat(event.written_out(), law)
    if isinstance(law, Univariate):
        return _on_line(event.written_out(), law)
    if isinstance(law, Elliptical) and law.dimension == 1:
        return _on_line(event.written_out(), projected(law, matrices.identity(1)[0]))
    if isinstance(law, Mixture) and (law.dimension == 1 or len(law.components) <= MAX_COMPONENTS):
        parts = zip(law.weights, law.components)
        return sympy.Add(*(weight * probability(event, part) for weight, part in parts if weight))
    if not event.scores:
        axes = event.axes_of(event.condition)
        if len(axes) < law.dimension and (marginal := _marginal(law, axes)):
            variables = tuple(event.variables[axis] for axis in axes)
            return probability(Event(event.condition, variables), marginal)
        is_of_boxes = all(len(event.axes_of(relation)) == 1 for relation in event.relations)
        if is_of_boxes and (coordinates := independent_coordinates(law)):
            return _of_boxes(event, coordinates)
    if event.condition.has(sympy.Piecewise) and not law.discrete_axes:
        return probability(event.without_pieces(), law)
    elliptical = as_elliptical(law)
    if elliptical and (found := _of_quadrics(event, elliptical)) is not None:
        return found
    if isinstance(law, Independent) and law.discrete_axes:
        return summed(event.written_out(), law, probability)
    return integrated(event.written_out(), law)


def projected(law: Elliptical, slopes: np.ndarray) -> Univariate:
    """Return the law of slopes.T X."""
    spread = slopes @ matrices.times(law.values[1], slopes[:, None])[:, 0]
    return law.on_line(slopes @ law.mean_values, power(matrices.short_expr(spread), S.Half))


def _on_line(event: Event, law: Univariate) -> Expr:
    return to_expr(guarded(probability_of(event.condition, law, event.variables[0])))


def _on_flat(event: Event, law: Elliptical) -> Expr:
    """Write each coordinate that others fix in terms of those."""
    flat = law.affine_support(*event.variables)
    fixed = {equation.lhs: equation.rhs for equation in flat.atoms(sympy.Eq)}
    free = tuple(event.variables[axis] for axis in law.independent_axes)
    return probability(Event(put_in(event.condition, fixed), free), law.reduced if free else law)


def _marginal(law: Distribution, axes: Sequence[int]) -> Distribution | None:
    with suppress(NoClosedForm):
        return law.marginal(axes)
    return None


def _of_boxes(event: Event, coordinates: Sequence[Distribution]) -> Expr:
    def mass(cell: Mapping[Relational, bool]) -> Expr:
        factors = []
        for x, law in zip(event.variables, coordinates):
            own = (part if holds else ~part for part, holds in cell.items() if part.has(x))
            factors.append(probability(Event(sympy.And(*own), (x,)), law))
        return sympy.Mul(*factors)

    return sympy.Add(*map(mass, cells_of(event.condition)))


def _of_quadrics(event: Event, law: Elliptical) -> Expr | None:
    """Return the probability if the event compares quadrics that reduce to a line or a plane."""
    event = event.without_corners()
    if (quadrics := event.quadrics()) is None:
        return None
    constants = {
        relation: relation.func(sign(quadric.constant), 0)
        for relation, quadric in quadrics.items()
        if matrices.is_zero_vector(quadric.coefficients)
    }
    if constants:
        return probability(replace(event, condition=event.condition.xreplace(constants)), law)
    if all(quadric.matrix is None for quadric in quadrics.values()):
        return _of_hyperplanes(event, quadrics, law)
    if not isinstance(law, MultivariateNormal):
        return None
    if all(quadric.matrix is not None for quadric in quadrics.values()):
        reduced, basis = _in_basis(event, quadrics)
        if len(basis) == 1:
            first = next(iter(quadrics.values()))
            origin = np.array([-first.constant], object)  # the variable is then the first quadric
            scores = {name: score.shifted(origin) for name, score in reduced.scores.items()}
            return quadric_probability(replace(reduced, scores=scores).written_out(), first, law)
    require_integrable(event.written_out(), law)
    return plane_probability(_scored(event, quadrics), law)


def _of_hyperplanes(
    event: Event, quadrics: Mapping[Relational, QuadraticFunction], law: Elliptical
) -> Expr | None:
    if isinstance(event.condition, INEQUALITIES):  # a half-space, which leaves nothing to solve
        plane, is_above = quadrics[event.condition], event.condition.rel_op in (">", ">=")
        span = (-plane.constant, INFINITY) if is_above else (-INFINITY, -plane.constant)
        return to_expr(guarded(projected(law, plane.slopes).mass_between(*span)))
    reduced, basis = _in_basis(event, quadrics)
    if len(basis) == 1:
        return _on_line(reduced.written_out(), projected(law, basis[0]))
    if len(basis) > 2:
        return None
    shape = matrices.times(basis, matrices.times(law.values[1], basis.T))
    in_plane = law.with_parameters(basis @ law.mean_values, shape)
    if isinstance(in_plane, MultivariateNormal):
        return plane_probability(reduced, in_plane)
    return integrated(reduced.written_out(), in_plane)


def _in_basis(
    event: Event, quadrics: Mapping[Relational, QuadraticFunction]
) -> tuple[Event, np.ndarray]:
    """Return the event in a variable for each polynomial that the others are made of, and those."""
    basis = rows = np.array([quadric.coefficients for quadric in quadrics.values()])
    slopes = matrices.identity(1)
    if len(rows) > 1:
        basis = rows[matrices.independent_columns(rows.T)]
        slopes = matrices.solve(matrices.times(basis, basis.T), matrices.times(basis, rows.T)).T
    linear = {
        relation: QuadraticFunction(matrices.all_simplified(own), quadric.constant)
        for own, (relation, quadric) in zip(slopes, quadrics.items())
    }
    return _scored(replace(event, variables=tuple(Dummy("t") for _ in basis)), linear), basis


def _scored(event: Event, quadrics: Mapping[Relational, QuadraticFunction]) -> Event:
    """Return the event with each comparison as one of a score with 0."""
    names = {relation: Dummy("score") for relation in quadrics}
    comparisons = {old: old.func(name, 0, evaluate=False) for old, name in names.items()}
    scores = {name: quadrics[relation] for relation, name in names.items()}
    return Event(event.condition.xreplace(comparisons), event.variables, scores)

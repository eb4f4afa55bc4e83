"""Tie the classes of a problem to its variables, and check each formula."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from sympy import Expr, Interval, S, Symbol

from ...errors import InvalidInput
from ..density import Density
from ..distribution import Distribution
from ..family import Family
from ..independent import Independent
from ..mixtures import leaves, map_leaves
from ..univariate import Univariate
from ..vectors.vector_form import VectorForm, with_variables
from . import read_class

if TYPE_CHECKING:
    from ..multivariate.formula import JointDensity
    from ..multivariate.recognition import MassFinder
    from .variables import Variables

DEFAULT_VARIABLES = (Symbol("x"),)
STANDARD_ERRORS = 6  # by which chance will not move a simulated mass
SAME_PERIOD = 1e-6  # relative: a width such as 2*np.pi is the period, but for rounding


def _rough_mass(law: JointDensity, normalize: bool) -> Expr:
    """Outside a problem nothing is integrated, so only see by simulation that the mass is 1."""
    mass, error = law.estimated_mass()
    if abs(mass - 1) > STANDARD_ERRORS * error:
        raise InvalidInput(
            f"{str(law.expr)[:200]} has a mass of about {mass:.3g}, not 1; divide it by its mass, "
            "or take the class from Problem([...], normalize=True).classes"
        )
    return S.One


def read_classes(
    items: Sequence[object],
    labels: Sequence[Hashable],
    variables: Variables | None = None,
    normalize: bool = False,
    find_mass: MassFinder = _rough_mass,
) -> tuple[list[Distribution], Variables]:
    """Return checked classes of one dimension and one kind, and their variables.

    A formula in several variables that is not recognised gets its mass from ``find_mass``.
    """
    classes = list(map(read_class, items))
    if variables is None and all(
        isinstance(law, Family) and law.discrete == classes[0].discrete for law in classes
    ):
        return classes, DEFAULT_VARIABLES  # there is nothing to check
    if any(isinstance(law, VectorForm) for law in classes):
        return with_variables(classes, variables[0].name if variables else "x")
    classes, variables = _bound(classes, variables, normalize, find_mass)
    _check_kinds(labels, classes, variables)
    return classes, variables


def _bound(
    classes: list[Distribution], given: Variables | None, normalize: bool, find_mass: MassFinder
) -> tuple[list[Distribution], Variables]:
    """Settle the variables, then tie each formula to them and check it."""
    from .variables import choose_variables, reordered  # a problem of families needs none of it

    parts = [leaf for law in classes for leaf in leaves(law)]
    variables, order = choose_variables(parts, given)
    period = _common_period(parts)
    if order is not None:
        classes = [map_leaves(law, partial(reordered, order=order)) for law in classes]
    products = [leaf for law in classes for leaf in leaves(law) if isinstance(leaf, Independent)]
    columns = zip_longest(*(product.components for product in products))
    on_axis = [_bound_column(column, normalize, find_mass) for column in columns]

    def bind(law: Distribution) -> Distribution:
        if isinstance(law, Independent):
            return law.of([on_axis[axis][part] for axis, part in enumerate(law.components)])
        if not isinstance(law, Density):
            return law
        formula = _over(period, law._in_problem(variables, normalize))
        # One in several variables is recognised below, and one of the wrong dimension is refused.
        is_on_line = isinstance(formula, Univariate) and len(variables) == 1
        return formula._checked if is_on_line else formula

    classes = [map_leaves(law, bind) for law in classes]
    if len(variables) > 1 or not all(isinstance(leaf, Univariate) for leaf in parts):
        from ..multivariate.alignment import on_common_subspaces
        from ..multivariate.recognition import recognised

        classes = on_common_subspaces([recognised(law, variables, find_mass) for law in classes])
    return classes, variables


def _bound_column(
    column: Sequence[Univariate | None], normalize: bool, find_mass: MassFinder
) -> dict[Univariate, Distribution]:
    """Check the distinct components of products on one axis, each in a variable of its own."""
    parts = [part for part in dict.fromkeys(column) if part is not None]
    period = _common_period(parts)
    found: dict[Univariate, Distribution] = {}
    for part in parts:
        if isinstance(part, Family):  # there is nothing to check
            found[part] = part
        else:
            (found[part],), _ = _bound([_over(period, part)], None, normalize, find_mass)
    return found


def _over(period: Interval | None, law: Distribution) -> Distribution:
    """Return a periodic class over one period, and any other as it is."""
    return law._changed(domain=period) if isinstance(law, Density) and law.is_periodic else law


def _common_period(classes: Sequence[Distribution]) -> Interval | None:
    """Return the one interval over which the periodic classes among these are taken, if any.

    It is that of another class that spans a period, or their own if they agree. Otherwise it is
    the period centred at 0 if that holds their centres, and else the one that starts at 0.
    """
    periodic = [law for law in classes if isinstance(law, Density) and law.is_periodic]
    own = [law.domain for law in periodic if law.domain is not None]
    if not own:
        return None
    period: Expr = own[0].measure
    if any(interval.measure != period for interval in own):
        raise InvalidInput("the circular classes differ in period; give them all one scale")
    others = [law for law in classes if law not in periodic and isinstance(law, Univariate)]
    for support in (law.support for law in others if not law.free_symbols):
        if isinstance(support, Interval) and abs(float(support.measure / period) - 1) < SAME_PERIOD:
            return Interval(support.start, support.start + period)
    if len(set(own)) == 1:
        return own[0]
    if all(abs(interval.start + period / 2) <= period / 2 for interval in own):
        return Interval(-period / 2, period / 2)
    return Interval(0, period)


def _check_kinds(
    labels: Sequence[Hashable], classes: Sequence[Distribution], variables: Variables
) -> None:
    for label, law in zip(labels, classes):
        for leaf in leaves(law):
            if leaf.dimension != len(variables):
                raise InvalidInput(
                    f"class {label!r} has dimension {leaf.dimension}, but the variables are "
                    f"{variables}; give every class the same dimension"
                )
            if leaf.discrete_axes != classes[0].discrete_axes:
                raise InvalidInput(
                    f"class {label!r} mixes discrete with continuous, and a probability cannot be "
                    "compared with a density; make all the classes of one kind"
                )

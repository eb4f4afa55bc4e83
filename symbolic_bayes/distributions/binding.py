"""Tie the classes of a problem to its variables, and check each formula."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from sympy import Expr, ProductSet, S, Symbol

from .._exact.quantities import BASE_BITS, to_expr
from .._inputs.named import match_names
from .._inputs.symbols import COORDINATES, by_name, guess_variables, numbered_names
from .._numerics import precision
from ..errors import InvalidInput
from .circular import Circular, common_period
from .counts import Series, counts
from .density import Density
from .distribution import Distribution
from .family import Family
from .independent import Independent
from .mixtures import Mixture
from .reading import read_class
from .univariate import Univariate
from .vectors.vector_form import VectorForm, with_variables

if TYPE_CHECKING:
    from .multivariate.formula import JointDensity
    from .multivariate.recognition import MassFinder

Variables = tuple[Symbol, ...]
DEFAULT_VARIABLES = (Symbol("x"),)


def _rough_mass(law: JointDensity, normalize: bool) -> Expr:
    """Outside a problem nothing is integrated, so only see by simulation that the mass is 1."""
    mass, error = law.estimated_mass()
    if abs(mass - 1) > 6 * error:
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
    classes = [read_class(item) for item in items]
    if variables is None and all(
        isinstance(law, Family) and law.discrete == classes[0].discrete for law in classes
    ):
        return classes, DEFAULT_VARIABLES  # there is nothing to check
    if any(isinstance(law, VectorForm) for law in classes):
        return with_variables(classes, variables[0].name if variables else "x")
    classes, variables = _bound(classes, variables, normalize, find_mass)
    _check_kinds(labels, classes, variables)
    return classes, variables


def on_its_own(law: Distribution) -> Distribution:
    """Return one class as a problem would hold it."""
    with precision(BASE_BITS):
        (checked,), _ = read_classes([law], [0])
    return checked


def _leaves(law: Distribution) -> Iterator[Distribution]:
    if isinstance(law, Mixture):
        for component in law.components:
            yield from _leaves(component)
    else:
        yield law


def _chosen_variables(
    leaves: Sequence[Distribution], given: Variables | None, names: tuple[Hashable, ...] | None
) -> Variables:
    """Return the variables given, or those of the formulas, or the names, or else new ones."""
    formulas = [leaf for leaf in leaves if isinstance(leaf, Density)]
    size = max((leaf.dimension for leaf in leaves if not isinstance(leaf, Density)), default=1)
    if given is None and formulas:
        symbols = {symbol for leaf in formulas for symbol in leaf.expr.free_symbols}
        declared = next((leaf.variables for leaf in formulas if leaf.variables), None)
        guessed = guess_variables(sorted(symbols, key=lambda symbol: len(symbol.assumptions0)))
        given = declared or guessed or formulas[0].coordinates
    if given is not None and (len(given) >= size or not formulas):
        return given
    taken = {symbol.name for leaf in leaves for symbol in leaf.free_symbols}
    if names and all(isinstance(name, str | Symbol) and str(name) not in taken for name in names):
        return tuple(name if isinstance(name, Symbol) else Symbol(str(name)) for name in names)
    if size == 1 or (size <= len(COORDINATES) and taken.isdisjoint(COORDINATES)):
        return tuple(map(Symbol, COORDINATES[:size]))
    return tuple(map(Symbol, numbered_names(size)))


def _variables_by_name(leaves: Sequence[Distribution]) -> Variables | None:
    """Return the symbols of bare formulas that bear the names of another class's coordinates."""
    formulas = [leaf for leaf in leaves if isinstance(leaf, Density)]
    if not formulas or any(leaf.variables for leaf in formulas):
        return None
    symbols = by_name({symbol for leaf in formulas for symbol in leaf.expr.free_symbols})
    named = (leaf.coordinate_names for leaf in leaves if not isinstance(leaf, Density))
    names = [str(name) for name in next(filter(None, named), ())]
    if not names or not set(names) <= symbols.keys() or set(names) <= set(COORDINATES):
        return None
    return tuple(symbols[name] for name in names)


def _bound(
    classes: list[Distribution], given: Variables | None, normalize: bool, find_mass: MassFinder
) -> tuple[list[Distribution], Variables]:
    """Settle the variables, then tie each formula to them and check it."""
    leaves = [leaf for law in classes for leaf in _leaves(law)]
    given = given or _variables_by_name(leaves)
    order = _order_of_names(leaves, given)
    variables = _chosen_variables(leaves, given, order)
    period = common_period(leaves)
    if order is not None:
        classes = [_reordered(law, order) for law in classes]
    products = [leaf for law in classes for leaf in _leaves(law) if isinstance(leaf, Independent)]
    columns = zip_longest(*(product.components for product in products))
    on_axis = [_bound_column(column, normalize, find_mass) for column in columns]

    def bind(law: Distribution) -> Distribution:
        if isinstance(law, Mixture):
            return law.of([bind(component) for component in law.components])
        if isinstance(law, Independent):
            return law.of([on_axis[axis][part] for axis, part in enumerate(law.components)])
        if not isinstance(law, Density) or isinstance(law, Series):
            return law
        if isinstance(law, Circular):
            law = law.changed(domain=period)
        own = tuple(law.expr.free_symbols)
        guessed = own if len(variables) == len(own) == 1 else variables
        law = law.changed(variables=law.variables or guessed, normalize=normalize or law.normalize)
        if law.dimension > 1 or len(variables) > 1:
            return law  # it is recognised below, or refused
        return _with_mass_found(law.changed(is_bound=True))

    classes = [bind(law) for law in classes]
    if len(variables) > 1 or not all(isinstance(leaf, Univariate) for leaf in leaves):
        from .multivariate.alignment import on_common_flats
        from .multivariate.recognition import recognised

        classes = on_common_flats([recognised(law, variables, find_mass) for law in classes])
    return classes, variables


def _bound_column(
    column: Sequence[Univariate | None], normalize: bool, find_mass: MassFinder
) -> dict[Univariate, Distribution]:
    """Check the distinct components of products on one axis, each in a variable of its own."""
    parts = [part for part in dict.fromkeys(column) if part is not None]
    period = common_period(parts)
    found: dict[Univariate, Distribution] = {}
    for part in parts:
        if isinstance(part, Family):
            found[part] = part
        else:
            moved = part.changed(domain=period) if isinstance(part, Circular) else part
            (found[part],), _ = _bound([moved], None, normalize, find_mass)
    return found


def _order_of_names(
    leaves: list[Distribution], given: Variables | None
) -> tuple[Hashable, ...] | None:
    """Return the order in which named coordinates are taken; None if there are none."""
    formulas = [leaf for leaf in leaves if isinstance(leaf, Density)]
    others = [leaf for leaf in leaves if not isinstance(leaf, Density)]
    declared = [leaf for leaf in formulas if leaf.variables and leaf.dimension > 1]
    if not any(leaf.coordinate_names for leaf in (*others, *declared)):
        return None
    from .multivariate.alignment import common_names

    if given is None and formulas:
        given = _chosen_variables(formulas, None, None)
    return common_names(others, given) or given


def _reordered(law: Distribution, order: tuple[Hashable, ...]) -> Distribution:
    """Put the coordinates of a class in an order, if they have those names."""
    if isinstance(law, Mixture):
        return law.of([_reordered(component, order) for component in law.components])
    axes = match_names(law.coordinate_names or (), order)
    if axes is None or axes == sorted(axes):
        return law
    if isinstance(law, Density):
        if isinstance(law.domain, ProductSet):
            sides = law.domain.flatten().args
            law = law.changed(domain=ProductSet(*(sides[axis] for axis in axes)))
        elif law.domain is not None:
            raise InvalidInput(f"list the variables of {law!r:.100} in the order {list(order)}")
        return law.changed(variables=tuple(law.coordinates[axis] for axis in axes))
    return law.marginal(axes)


def _with_mass_found(density: Density) -> Univariate:
    """Return the class of a formula on the line, having found its mass if it has no symbols."""
    if density.discrete:
        law = counts(density)
        if not law.free_symbols:
            law.terms  # noqa: B018
        return law
    if not density.free_symbols:
        if density.expr != 0:
            density.terms  # noqa: B018
        return density
    if not density.normalize:
        return density
    from .._exact.cases.merging import as_piecewise
    from .._exact.cases.splitting import split

    tree = split(
        density.free_symbols,
        [],
        lambda case: case.restored(to_expr(density.substituted(case.values).whole)),
    )
    mass = as_piecewise(tree)
    return density.changed(expr=density.expr / mass, normalize=False, _divided_by=mass)


def _check_kinds(
    labels: Sequence[Hashable], classes: Sequence[Distribution], variables: Variables
) -> None:
    for label, law in zip(labels, classes):
        for leaf in _leaves(law):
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

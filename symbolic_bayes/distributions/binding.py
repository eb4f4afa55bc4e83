"""Tie the classes of a problem to its variables, and check each formula."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from sympy import S, Symbol

from .._exact.quantities import BASE_BITS, to_expr
from .._inputs.symbols import COORDINATES, guess_variables
from .._numerics import precision
from ..errors import InvalidInput
from .counts import counts
from .density import Density
from .distribution import Distribution
from .family import Family
from .independent import Independent
from .mixtures import Mixture
from .reading import read_class
from .univariate import Univariate
from .vectors.vector_form import VectorForm, with_variables

if TYPE_CHECKING:
    from .multivariate.recognition import MassFinder

Variables = tuple[Symbol, ...]
DEFAULT_VARIABLES = (Symbol("x"),)


def read_classes(
    items: Sequence[object],
    labels: Sequence[Hashable],
    variables: Variables | None = None,
    normalize: bool = False,
    find_mass: MassFinder = lambda *_: S.One,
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


def _chosen_variables(leaves: list[Distribution], given: Variables | None) -> Variables:
    """Return the variables given, or those of the formulas, or else new ones."""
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
    if size == 1 or (size <= len(COORDINATES) and taken.isdisjoint(COORDINATES)):
        return tuple(map(Symbol, COORDINATES[:size]))
    return tuple(Symbol(f"x{k + 1}") for k in range(size))


def _bound(
    classes: list[Distribution], given: Variables | None, normalize: bool, find_mass: MassFinder
) -> tuple[list[Distribution], Variables]:
    """Settle the variables, then tie each formula to them and check it."""
    leaves = [leaf for law in classes for leaf in _leaves(law)]
    variables = _chosen_variables(leaves, given)

    def alone(component: Distribution) -> Distribution:
        (law,), _ = _bound([component], None, normalize, find_mass)
        return law

    def bind(law: Distribution) -> Distribution:
        if isinstance(law, Mixture):
            return law.of([bind(component) for component in law.components])
        if isinstance(law, Independent):
            return law.of([alone(component) for component in law.components])
        if type(law) is not Density:
            return law
        own = tuple(law.expr.free_symbols)
        guessed = own if len(variables) == len(own) == 1 else variables
        law = law.changed(variables=law.variables or guessed, normalize=normalize or law.normalize)
        return _checked(law.changed(is_bound=True)) if law.dimension == 1 == len(variables) else law

    classes = [bind(law) for law in classes]
    if len(variables) > 1 or not all(isinstance(leaf, Univariate) for leaf in leaves):
        from .multivariate.recognition import recognised

        classes = [recognised(law, variables, find_mass) for law in classes]
    return classes, variables


def _checked(density: Density) -> Univariate:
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

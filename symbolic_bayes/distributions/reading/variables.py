"""Choose the variables of a problem, and the order of coordinates that have names."""

from collections.abc import Sequence

from sympy import ProductSet, Symbol

from ..._inputs.named import Names, match_names
from ..._inputs.symbols import COORDINATES, by_name, guess_variables, numbered_names
from ...errors import InvalidInput
from ..density import Density
from ..distribution import Distribution

Variables = tuple[Symbol, ...]


def choose_variables(
    parts: Sequence[Distribution], given: Variables | None
) -> tuple[Variables, Names | None]:
    """Return the variables for classes that are not mixtures, and the order of any names."""
    formulas = [law for law in parts if isinstance(law, Density)]
    others = [law for law in parts if not isinstance(law, Density)]
    if formulas and given is None:
        given = _symbols_by_name(formulas, others) or _variables_of(formulas)
    has_names = any(law.coordinate_names for law in others) or any(
        len(law.variables or ()) > 1 for law in formulas
    )
    order = (_common_names(others, given) or given) if has_names else None
    size = max((law.dimension for law in others), default=1)
    if given is not None and (len(given) >= size or not formulas):
        return given, order
    taken = {symbol.name for law in parts for symbol in law.free_symbols}
    return _new_variables(size, order, taken), order


def _symbols_by_name(
    formulas: Sequence[Density], others: Sequence[Distribution]
) -> Variables | None:
    """Return the symbols of bare formulas that bear the names of another class's coordinates."""
    named = (law.coordinate_names for law in others)
    names = [str(name) for name in next(filter(None, named), ())]
    if set(names) <= set(COORDINATES) or any(law.variables for law in formulas):
        return None
    symbols = by_name({symbol for law in formulas for symbol in law.expr.free_symbols})
    return tuple(symbols[name] for name in names) if set(names) <= symbols.keys() else None


def _variables_of(formulas: Sequence[Density]) -> Variables:
    """Return the variables that one formula declares, or else those guessed from them all."""
    declared = next((law.variables for law in formulas if law.variables), None)
    symbols = {symbol for law in formulas for symbol in law.expr.free_symbols}
    return declared or guess_variables(symbols) or formulas[0].coordinates


def _new_variables(size: int, names: Names | None, taken: set[str]) -> Variables:
    """Return symbols for the names of the coordinates, or else x, y, z or x1, x2, ..."""
    if names and all(isinstance(name, str | Symbol) and str(name) not in taken for name in names):
        return tuple(name if isinstance(name, Symbol) else Symbol(str(name)) for name in names)
    if size == 1 or (size <= len(COORDINATES) and taken.isdisjoint(COORDINATES)):
        return tuple(map(Symbol, COORDINATES[:size]))
    return tuple(map(Symbol, numbered_names(size)))


def _common_names(
    classes: Sequence[Distribution], variables: Sequence[Symbol] | None
) -> Names | None:
    """Return the order into which the classes with named coordinates are put."""
    named = [names for law in classes if (names := law.coordinate_names) is not None]
    if not named:
        return None
    first = named[0]
    for names in named:
        if match_names(names, first) is None:
            raise InvalidInput(
                f"one class has the coordinates {list(first)!r:.100}, and another "
                f"{list(names)!r:.100}; give them the same names"
            )
    if variables and {str(name) for name in first} & {variable.name for variable in variables}:
        axes = match_names(first, variables)
        if axes is None:
            raise InvalidInput(
                f"the classes have the coordinates {list(first)!r:.100}, but the variables are "
                f"{list(variables)!r:.100}; give them the same names"
            )
        return tuple(first[axis] for axis in axes)
    if len(set(named)) > 1 and (variables or len(named) < len(classes)):
        raise InvalidInput(
            f"the classes list the coordinates {list(first)!r:.100} in different orders, so what "
            "has no such names cannot be matched; name everything alike, or pass them as variables="
        )
    return first


def reordered(law: Distribution, order: Names) -> Distribution:
    """Put the coordinates of a class that is no mixture in an order, if they have those names."""
    axes = match_names(law.coordinate_names or (), order)
    if axes is None or axes == sorted(axes):
        return law
    if isinstance(law, Density):
        if isinstance(law.domain, ProductSet):
            sides = law.domain.flatten().args
            law = law._changed(domain=ProductSet(*(sides[axis] for axis in axes)))
        elif law.domain is not None:
            raise InvalidInput(f"list the variables of {law!r:.100} in the order {list(order)}")
        return law._changed(variables=tuple(law.coordinates[axis] for axis in axes))
    return law.marginal(axes)

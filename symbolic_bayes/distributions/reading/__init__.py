"""Read a class in any form: text, a formula, or an object of another library."""

import statistics
import sys
from collections.abc import Collection, Hashable, Mapping, Set

import sympy
from sympy import Expr, Symbol

from ..._inputs.named import read_vector, vector_names
from ...errors import InvalidInput
from ..continuous import Normal
from ..density import Density
from ..distribution import Distribution


def read_text(text: str, symbols: Mapping[str, Symbol] | None = None) -> object:
    """Return the class, formula or list of them that a text spells."""
    from .text import ClassParser

    return ClassParser.read(text, symbols)


def read_class(item: object) -> Distribution:
    """Return a class in any form as one of ours. A formula becomes an unchecked ``Density``."""
    if isinstance(item, str):
        item = read_text(item)
    if isinstance(item, Distribution):
        return item
    if isinstance(item, statistics.NormalDist):
        return Normal(item.mean, item.stdev)
    if _is_from(item, "scipy.stats"):
        from ..adapters.scipy_laws import from_scipy

        return from_scipy(item)
    if _is_random(item):
        from ..adapters.sympy_laws import from_sympy

        return from_sympy(item)
    if isinstance(item, sympy.Lambda):
        return Density(item(*item.variables), item.variables)
    if callable(item) and not isinstance(item, Expr):
        raise InvalidInput(
            f"{getattr(item, '__name__', item)} is not a class yet: "
            "call a family with its parameters, or give a formula"
        )
    return Density(item)


def read_components(
    given: object, owner: str, limit: int
) -> tuple[tuple[Hashable, ...] | None, tuple[Distribution, ...]]:
    """Return the names, if any, and the classes of a list or a mapping."""
    if (
        not isinstance(given, Collection)
        or isinstance(given, str | Set)
        or not 0 < len(given) <= limit
    ):
        raise InvalidInput(f"{owner} takes a list or a mapping of 1 to {limit} components")
    names = vector_names(given)
    items = read_vector(given, names or range(len(given)), f"the components of {owner}")
    return names, tuple(map(read_class, items))


def _is_from(item: object, package: str) -> bool:
    """Whether an object's type derives from one of a package, without importing that."""
    return any(base.__module__.startswith(package) for base in type(item).__mro__)


def _is_random(item: object) -> bool:
    stats = sys.modules.get("sympy.stats.rv")
    return stats is not None and isinstance(item, Expr) and item.has(stats.RandomSymbol)

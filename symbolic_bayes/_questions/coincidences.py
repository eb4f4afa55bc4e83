"""Where a parameter of one class meets the like one of another; the error may have a corner."""

from collections.abc import Iterable, Iterator

from sympy import Expr

from ..distributions.distribution import Distribution
from ..distributions.family import Family
from ..distributions.independent import Independent
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.elliptical import Elliptical


def coincidences(classes: Iterable[Distribution]) -> list[Expr]:
    """Return the differences of like parameters that have symbols in them."""
    columns: dict[int, dict[Expr, None]] = {}
    for law in classes:
        for role, parameter in _parameters(law):
            columns.setdefault(role, {})[parameter] = None
    differences = (
        moving - other
        for column in columns.values()
        for moving in column
        if moving.free_symbols
        for other in column
    )
    return [gap for gap in dict.fromkeys(differences) if gap.free_symbols]


def _parameters(law: Distribution) -> Iterator[tuple[int, Expr]]:
    """Yield the position and the value of each parameter of a family, or coordinate of a centre."""
    if isinstance(law, Mixture | Independent):
        for component in law.components:
            yield from _parameters(component)
    elif isinstance(law, Family):
        yield from enumerate(law.parameters)
    elif isinstance(law, Elliptical):
        yield from enumerate(law.location)

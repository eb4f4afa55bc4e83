"""Read what a user gives to ``Problem``, check it once, and return a ``ProblemSpec``."""

import sys
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any

import sympy
from sympy import Expr, Symbol

from .._exact.quantities import BASE_BITS, from_expr, to_expr
from .._inputs.foreign import is_pandas_series
from .._inputs.named import read_matrix
from .._inputs.numbers import exact
from .._inputs.parsing import parse
from .._inputs.probabilities import read_probabilities
from .._inputs.symbols import COORDINATES, by_name, guess_variables, read_variables
from .._numerics import precision
from ..distributions.catalogue import FAMILIES
from ..distributions.continuous import Normal
from ..distributions.counts import counts
from ..distributions.density import Density
from ..distributions.discrete import Categorical
from ..distributions.distribution import Distribution
from ..distributions.family import Family
from ..distributions.mixtures import Mixture
from ..errors import InvalidInput
from .costs import Costs
from .spec import REJECT, ProblemSpec

MAX_CLASSES = 100_000
CONSTRUCTORS: dict[str, Any] = {**FAMILIES, "Categorical": Categorical, "Mixture": Mixture}
DEFAULT_VARIABLES = (Symbol("x"),)


@cache
def _several() -> Any:
    return import_module("..distributions.multivariate.reading", __package__)


def _adapters() -> Any:
    return import_module("..distributions.adapters", __package__)


def read_text(text: str) -> Any:
    """Return the class, formula or list of them that a text spells."""
    several = "multivariate" in text.lower() or "independent" in text.lower()
    return parse(text, CONSTRUCTORS | _several().CONSTRUCTORS if several else CONSTRUCTORS)


def read_class(item: Any) -> Any:
    """Return a class in any form as one of ours. A formula becomes a ``Density``, not yet checked."""
    if isinstance(item, str):
        item = read_text(item)
    if hasattr(item, "components") and hasattr(item, "of"):
        return item.of([read_class(component) for component in item.components])
    if hasattr(item, "dimension") and not isinstance(item, type):
        return item
    if type(item).__module__ == "statistics" and hasattr(item, "stdev"):
        return Normal(item.mean, item.stdev)
    if type(item).__module__.startswith("scipy.stats"):
        return (
            _several().read_class(item, None)
            if hasattr(item, "cov")
            else _adapters().from_scipy(item)
        )
    if (
        isinstance(item, Expr)
        and (stats := sys.modules.get("sympy.stats.rv"))
        and stats.is_random(item)
    ):
        joint = type(item).__name__.startswith("Joint")
        return _several().read_class(item, None) if joint else _adapters().from_sympy(item)
    if isinstance(item, type) or (callable(item) and not isinstance(item, Expr)):
        name = getattr(item, "__name__", item)
        raise InvalidInput(
            f"{name} is not a class yet: call a family with its parameters, or give a formula"
        )
    return (
        Density(item(*item.variables), item.variables)
        if isinstance(item, sympy.Lambda)
        else Density(item)
    )


def read_spec(
    classes: object,
    priors: object,
    variables: object,
    loss: object,
    reject: object,
    normalize: bool,
    weighted: bool = False,
) -> ProblemSpec:
    """Check everything. If ``weighted``, each class is q f, and the priors are their masses."""
    labels, parts = _labelled(classes)
    coordinates = read_variables(variables)
    with precision(BASE_BITS):
        if coordinates is None and _are_plain(parts):
            coordinates = DEFAULT_VARIABLES
        else:
            parts, coordinates = _bound(
                [read_class(part) for part in parts], coordinates, normalize or weighted
            )
            _check_kinds(labels, parts, coordinates)
        if weighted:
            priors = [
                getattr(part, "normalising_constant", None) or getattr(part, "whole", 1)
                for part in parts
            ]
        what = "masses" if weighted else "priors"
        probabilities = tuple(read_probabilities(priors, labels, what, bool(normalize)))
        spec = ProblemSpec(labels, tuple(parts), probabilities, coordinates)
        if loss is not None or reject is not None:
            spec = spec.with_costs(_read_costs(loss, reject, labels))
        return _with_one_symbol_a_name(spec) if spec.free_symbols else spec


def _are_plain(parts: Sequence[Any]) -> bool:
    """Whether the classes are families of one kind, which leaves nothing to read or check."""
    return all(isinstance(part, Family) and part.discrete == parts[0].discrete for part in parts)


def _labelled(classes: object) -> tuple[tuple[Hashable, ...], list[object]]:
    """Return the labels and the unread classes, from a list, a mapping, a Series or text."""
    if isinstance(classes, str):
        classes = read_text(classes)
    if isinstance(classes, Mapping) or is_pandas_series(classes):
        labels = tuple(classes.keys())
        items = [item for _, item in classes.items()]
    elif isinstance(classes, Iterable) and not isinstance(classes, set | frozenset | Expr):
        items = list(islice(classes, MAX_CLASSES + 1))
        labels = tuple(range(len(items)))
    else:
        raise InvalidInput(f"give the classes as a list or a mapping, not {classes!r:.80}")
    if not 0 < len(items) <= MAX_CLASSES:
        raise InvalidInput(
            f"a problem needs from 1 to {MAX_CLASSES} classes; give at least one, and no more"
        )
    distinct = set(labels)
    if len(distinct) < len(labels):
        raise InvalidInput(f"two classes share a label in {list(labels)!r:.100}; rename one")
    if None in distinct or REJECT in distinct:
        raise InvalidInput(
            "None and REJECT mark a gap and a rejection, so they cannot be labels; rename the class"
        )
    return labels, items


def _leaves(part: Any) -> Iterator[Any]:
    if isinstance(part, Mixture):
        for component in part.components:
            yield from _leaves(component)
    else:
        yield part


def _bound(
    parts: list[Any], variables: Any, normalize: bool
) -> tuple[list[Any], tuple[Symbol, ...]]:
    """Settle the variables, then tie each formula to them and check it."""
    leaves = [leaf for part in parts for leaf in _leaves(part)]
    formulas = [leaf for leaf in leaves if isinstance(leaf, Density)]
    if variables is None:
        symbols = sorted(
            {s for leaf in formulas for s in leaf.expr.free_symbols},
            key=lambda s: len(s.assumptions0),
        )
        variables = next(
            (leaf.variables for leaf in formulas if leaf.variables), None
        ) or guess_variables(symbols)
    size = max((leaf.dimension for leaf in leaves if not isinstance(leaf, Density)), default=1)
    if variables is None and formulas:
        variables = formulas[0].coordinates
    if variables is None or (len(variables) < size and formulas):
        taken = {symbol.name for leaf in leaves for symbol in leaf.free_symbols}
        plain = size <= 3 and (size == 1 or taken.isdisjoint(COORDINATES))
        variables = tuple(
            map(Symbol, COORDINATES[:size] if plain else (f"x{k + 1}" for k in range(size)))
        )

    def bind(part: Any) -> Any:
        if isinstance(part, Mixture):
            return part.of([bind(component) for component in part.components])
        if hasattr(
            part, "components"
        ):  # each component of an Independent has a variable of its own
            return part.of(
                [_bound([component], None, normalize)[0][0] for component in part.components]
            )
        if type(part) is not Density:
            return part
        own = part.expr.free_symbols
        alone = len(variables) == len(own) == 1
        part = part.changed(
            variables=part.variables or (tuple(own) if alone else variables), normalize=normalize
        )
        return _checked(part) if part.dimension == 1 == len(variables) else part

    parts = [bind(part) for part in parts]
    if len(variables) > 1 or not all(isinstance(leaf, Distribution) for leaf in leaves):
        parts = [_several().read_class(part, variables) for part in parts]
    return parts, variables


def _checked(density: Density) -> Distribution:
    if density.discrete:
        density = counts(density)  # type: ignore[assignment]
    elif density.free_symbols and density.normalize:
        from .._exact.cases.merging import as_piecewise
        from .._exact.cases.splitting import split

        tree = split(
            density.free_symbols, [], lambda s: s.restored(to_expr(density.subs(s.values).whole))
        )
        mass = as_piecewise(tree)
        return density.changed(
            expr=density.expr / mass, normalize=False, normalising_constant=from_expr(mass)
        )
    if not density.free_symbols and getattr(density, "expr", None) != 0:
        density.terms  # noqa: B018
    return density


def _check_kinds(labels: Sequence[Any], parts: Sequence[Any], variables: Sequence[Symbol]) -> None:
    def kind(part: Any) -> Any:
        return getattr(part, "discrete_axes", None) or getattr(part, "discrete", False)

    discrete = kind(parts[0])
    for label, part in zip(labels, parts):
        for leaf in _leaves(part):
            if leaf.dimension != len(variables):
                raise InvalidInput(
                    f"class {label!r} has dimension {leaf.dimension}, but the variables are {variables}; "
                    "give every class the same dimension"
                )
            if kind(leaf) != discrete:
                raise InvalidInput(
                    f"class {label!r} mixes discrete with continuous, and a probability cannot be compared "
                    "with a density; make all the classes of one kind"
                )


def _read_costs(loss: object, reject: object, labels: Sequence[Hashable]) -> Costs:
    matrix = None
    if loss is not None:
        rows = read_matrix(loss, labels, labels, "the loss")
        matrix = tuple(tuple(exact(cost, "a loss") for cost in row) for row in rows)
    return Costs(matrix, None if reject is None else exact(reject, "the cost of rejecting"))


def _with_one_symbol_a_name(spec: ProblemSpec) -> ProblemSpec:
    """Where symbols share a name, keep the one with the most assumptions."""
    symbols = spec.free_symbols
    chosen = by_name(symbols)
    if clash := chosen.keys() & {variable.name for variable in spec.variables}:
        raise InvalidInput(
            f"{min(clash)} is both a variable and a parameter; rename it, or pass variables="
        )
    if any(symbol.is_real is False for symbol in symbols):
        raise InvalidInput("parameters must be real; drop the assumption that says otherwise")
    return spec if len(chosen) == len(symbols) else spec.subs({s: chosen[s.name] for s in symbols})

"""Check a model and its data, and pick the solver."""

from collections.abc import Mapping
from typing import Any

from sympy import S, Symbol

from .._inputs.tables import column_names, read_table
from ..errors import InvalidInput
from ..genetic.objective import read_range
from ..genetic.search import generator
from .linear import LinearSystem
from .model import Model, read_model
from .nonlinear import solve_nonlinear
from .results import Fit

SOLVERS = ("auto", "exact", "genetic")


def fit(
    model: Any,
    data: Any,
    response: Any = "y",
    bounds: Any = None,
    solver: str = "auto",
    seed: Any = 0,
) -> Fit:
    """Fit ``response = model`` by least squares. The model's symbols are columns, or else parameters.

    A model linear in its parameters is solved in fractions, or in doubles if the table is large and
    they suffice; ``solver`` may insist on ``"exact"`` or ``"genetic"``. Any other model is searched.
    ``bounds`` maps parameters to pairs that say where to search; they do not constrain the answer.

    >>> fit("a + b*x", {"x": [1, 2, 3], "y": [1, 2, 4]}).parameters
    {'a': -2/3, 'b': 3/2}
    >>> fit("a*r^t", {"t": [0, 1, 2, 3], "y": [8, 4, 2, 1]}).parameters
    {'a': 8.00000000000000, 'r': 0.500000000000000}
    """
    if solver not in SOLVERS:
        raise InvalidInput(f"solver must be one of {', '.join(map(repr, SOLVERS))}, not {solver!r}")
    data = list(data) if hasattr(data, "__next__") else data
    parsed, rng = read_model(model, response, column_names(data)), generator(seed)
    table, ranges = read_table(data, parsed.columns), _read_bounds(bounds, parsed)
    if len(table) < len(parsed.parameters):
        raise InvalidInput(
            f"{len(table)} rows cannot determine the {len(parsed.parameters)} parameters "
            f"{', '.join(map(str, parsed.parameters))}; add rows, or remove parameters"
        )
    if parsed.terms is None:
        if solver == "exact":
            raise InvalidInput(
                f"{parsed.formula} is not linear in its parameters; use solver='auto'"
            )
        return Fit(parsed, table, solve_nonlinear(parsed, table, ranges, rng))
    terms = [parsed.terms[parameter] for parameter in parsed.parameters]
    names = [parameter * term for parameter, term in zip(parsed.parameters, terms)]
    target = parsed.response - parsed.terms.get(S.One, 0)
    return Fit(
        parsed, table, LinearSystem(terms, target, parsed.columns, table, names).solve(solver, rng)
    )


def _read_bounds(bounds: Any, model: Model) -> dict[Symbol, tuple[float, float]]:
    known = {parameter.name: parameter for parameter in model.parameters}
    if bounds is not None and not (
        isinstance(bounds, Mapping) and all(str(key) in known for key in bounds)
    ):
        raise InvalidInput(
            f"bounds must map some of {', '.join(known)} to pairs, not {bounds!r:.80}"
        )
    return {known[str(key)]: read_range(pair, str(key)) for key, pair in (bounds or {}).items()}

"""Check a model and its data, and pick the solver."""

from collections.abc import Iterator
from typing import Literal

from sympy import Equality, Expr, S, Symbol

from .._inputs.options import read_seed
from .._inputs.tables import column_names, read_table
from .._inputs.types import Named, NumberLike, SeedLike, TableLike, VectorLike
from ..errors import InvalidInput
from ..genetic.objective import RangeLike, named_ranges, read_range
from .error_bars import with_error_bars
from .linear import LinearSystem
from .model import RegressionModel, read_model
from .nonlinear import solve_nonlinear
from .results import Fit

SOLVERS = ("auto", "exact", "genetic")


def fit(
    model: str | Expr | Equality,
    data: TableLike,
    response: str | Expr = "y",
    bounds: Named[RangeLike] | None = None,
    solver: Literal["auto", "exact", "genetic"] = "auto",
    seed: SeedLike = 0,
    sigma: NumberLike | VectorLike | None = None,
) -> Fit:
    """Fit ``response = model + noise`` by least squares.

    The parameters minimise the sum over the rows of ((response - model)/sigma)**2. A model that is
    linear in them is solved in fractions, or in doubles if the table is large and they suffice. Any
    other is searched, and needs no starting values.

    Parameters
    ----------
    model : str, Expr or Eq
        A formula, or an equation with the response on its left. A symbol is a column if the data
        have one of that name, and otherwise a parameter.
    data : table
        A mapping of columns, a DataFrame, a list of records or an array.
    response : str or Expr, default "y"
        A column, or a formula in the columns such as ``"log(y)"``.
    bounds : mapping, optional
        ``{parameter: (low, high)}``: where to search. They do not constrain the answer.
    solver : {"auto", "exact", "genetic"}, default "auto"
        For a linear model, insist on fractions or on the genetic search.
    seed : int or Generator, default 0
        Of any search.
    sigma : str, number or array, optional
        The known standard deviation of each response: a column's name, a formula in the columns,
        one number, or a number for each row. Standard errors then follow from these error bars,
        not from the residuals, as with ``absolute_sigma=True`` in SciPy's ``curve_fit``.

    Returns
    -------
    Fit
        The estimates, with their errors, tests and predictions.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.regression.fit("a + b*x", {"x": [1, 2, 3], "y": [1, 2, 4]}).parameters
    {'a': -2/3, 'b': 3/2}
    >>> sb.regression.fit("a*r^t", {"t": [0, 1, 2, 3], "y": [8, 4, 2, 1]}).parameters
    {'a': 8.00000000000000, 'r': 0.500000000000000}
    >>> sb.regression.fit("mean", {"y": [10, 15], "s": [1, 2]}, sigma="s").parameters
    {'mean': 11}
    """
    if solver not in SOLVERS:
        raise InvalidInput(f"solver must be one of {', '.join(map(repr, SOLVERS))}, not {solver!r}")
    if isinstance(data, Iterator):
        data = list(data)
    parsed = read_model(model, response, column_names(data))
    if sigma is None:
        table = read_table(data, parsed.columns)
    else:
        parsed, table = with_error_bars(parsed, data, sigma)
    ranges, rng = _read_bounds(bounds, parsed), read_seed(seed)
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
    names = (parameter * term for parameter, term in zip(parsed.parameters, terms))
    target = parsed.response - parsed.terms.get(S.One, S.Zero)
    system = LinearSystem(terms, target, parsed.columns, table, names, scale=parsed.scale)
    return Fit(parsed, table, system.solve(solver, rng))


def _read_bounds(bounds: object, model: RegressionModel) -> dict[Symbol, tuple[float, float]]:
    if bounds is None:
        return {}
    known = {parameter.name: parameter for parameter in model.parameters}
    ranges = named_ranges(bounds)
    if ranges is None or not all(name in known for name, _ in ranges):
        raise InvalidInput(
            f"bounds must map some of {', '.join(known)} to pairs, not {bounds!r:.80}"
        )
    return {known[name]: read_range(pair, name) for name, pair in ranges}

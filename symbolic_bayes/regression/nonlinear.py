"""Nonlinear least squares with no starting values: search, finish, and check convergence."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import sympy
from numpy.random import Generator
from sympy import Symbol

from .._arrays.gradient import Differentiable
from .._exact.forms import substitute
from .._inputs.tables import DataTable
from .._numerics.doubles import Doubles
from ..errors import InvalidInput, Undecided
from ..genetic.climbing import Candidate, hill_climb
from ..genetic.encoding import SMALLEST
from ..genetic.objective import Objective
from .design import in_doubles, in_fractions
from .guesses import candidate_grid, points_on
from .model import RegressionModel
from .multistart import CANDIDATES, lowest_distinct, search
from .projection import VariableProjection
from .solution import LeastSquares, about_mean, solve_by_qr
from .symmetry import is_as_good, preferred, term_swaps
from .waves import folding

MAX_PARAMETERS = 40
SEARCH_ROWS, SIFTING_ROWS = 400, 4000  # a longer table is searched on samples of these sizes
SIFTING_CELLS = 20_000  # candidates times rows, in each descent after the search
FINAL_TOLERANCE = 1e-14  # a relative gain that rounding alone can make
MAX_NEWTON_STEPS = 60
STATIONARY = 1e-12  # of the rss: a Newton step whose gain is less moves a millionth of an error
STEADY_SLOPES = 1e-3  # relative change in the Jacobian over one more step, at a true minimum
TINY_RESIDUALS = 1e12  # times the rounding noise: the residuals then have six digits at most
UNIDENTIFIED = 1e22  # a variance inflation that leaves a parameter fewer than five digits
CORNER_STEP, CORNER_REACH = 1e-3, 1e-2  # relative: the first step to a kink, and the most in all
KINKS = (sympy.Abs, sympy.Max, sympy.Min, sympy.Piecewise, sympy.Heaviside, sympy.sign)


@np.errstate(all="ignore")
def solve_nonlinear(
    model: RegressionModel,
    table: DataTable,
    bounds: Mapping[Symbol, tuple[float, float]],
    rng: Generator,
) -> LeastSquares:
    """Return the least-squares parameters, with the statistics of the model linearised there."""
    if len(model.parameters) > MAX_PARAMETERS:
        raise InvalidInput(
            f"a nonlinear model may have {MAX_PARAMETERS} parameters; fit it in parts"
        )
    linear = model.linear_parameters()
    nonlinear = [parameter for parameter in model.parameters if parameter not in linear]
    order = nonlinear + linear
    box = np.array([bounds.get(parameter, (-np.inf, np.inf)) for parameter in order])
    objective, point, history = _lowest_point(model, table, nonlinear, order, box, rng)

    has_kinks = model.formula.has(*KINKS)
    point, has_converged = _gauss_newton(objective, point)
    if has_kinks and not has_converged:
        point, has_converged = _climb_to_corner(objective, point)
    residuals, jacobian = objective.linearise_at(point)
    is_short = len(table) <= SIFTING_ROWS
    is_tiny = is_short and float(residuals @ residuals) < TINY_RESIDUALS * objective.noise
    if is_tiny:  # rounding shows in such small residuals
        residuals = _exact_residuals(model, table, dict(zip(order, point)))
    by_name = [order.index(parameter) for parameter in model.parameters]
    local = solve_by_qr([*jacobian[by_name], residuals])
    if has_converged and not has_kinks:
        # On the way to infinity, one more step still changes the slopes.
        further = point + local.weights[np.argsort(by_name)]
        change = np.linalg.norm(objective.linearise_at(further)[1] - jacobian, axis=1)
        has_converged = (change <= STEADY_SLOPES * np.linalg.norm(jacobian, axis=1)).all()
        if has_converged and is_tiny:
            point = further
    _require_converged(model, point[by_name], local, has_converged)
    return replace(
        local,
        weights=point[by_name],
        rss=float(residuals @ residuals) if has_kinks else local.rss,
        total=about_mean(objective.target, in_doubles(model.scale, model.columns, table.values)),
        centred=True,
        is_within_rounding=float(local.rss) <= objective.noise,
        history=np.array(history) * len(table) / min(len(table), SEARCH_ROWS),
    )


def _lowest_point(
    model: RegressionModel,
    table: DataTable,
    nonlinear: list[Symbol],
    order: list[Symbol],
    box: Doubles,
    rng: Generator,
) -> tuple[VariableProjection, Doubles, list[float]]:
    """Return the objective on all rows, its lowest point found, and the history of the search."""
    variables = table.values[:, : len(model.variables)]
    response = in_doubles(model.response, model.columns, table.values)
    grids = [
        candidate_grid(model, parameter, variables, response, ends)
        for parameter, ends in zip(nonlinear, box)
    ]
    typical = points_on(grids, rng.random((200, len(nonlinear))))
    fold = folding(model, nonlinear, variables, box, typical)
    scaled = Differentiable(model.scale * model.formula, [*order, *model.columns], len(order))
    target = response * in_doubles(model.scale, model.columns, table.values)
    shuffled = rng.permutation(len(table))
    samples = [shuffled[:size] for size in (SEARCH_ROWS, SIFTING_ROWS) if size < len(table)]
    first, *later = (
        VariableProjection(scaled, len(nonlinear), table.values[rows], target[rows], fold)
        for rows in [*samples, np.arange(len(table))]
    )
    points, rss, history = search(first, grids, rng)
    objective = first
    if not later:
        points, rss = objective.descend(points[:CANDIDATES], 1000, FINAL_TOLERANCE)
    for objective in later:
        kept = lowest_distinct(rss, 1 + SIFTING_CELLS // len(objective.target))
        points, rss = objective.descend(points[kept], 100, FINAL_TOLERANCE)
    if np.isinf(rss).all():
        raise InvalidInput(
            f"{model.formula} is not finite and real in every row for any parameters tried; "
            "check the model against the data, or give bounds"
        )
    ties = points[is_as_good(rss, rss.min(), objective)]
    return objective, preferred(objective, ties, box, term_swaps(model, nonlinear)), history


def _gauss_newton(objective: VariableProjection, point: Doubles) -> tuple[Doubles, bool]:
    """Take undamped steps. Say whether the residuals end at right angles to the Jacobian."""

    def linearised(point: Doubles) -> tuple[float, LeastSquares]:
        residuals, jacobian = objective.linearise_at(point)
        local = solve_by_qr([*jacobian, residuals])
        return abs(float(local.weights @ local.moments)), local

    gain, local = linearised(point)  # of a full step, were the model linear
    for _ in range(MAX_NEWTON_STEPS):
        next_gain, next_local = linearised(point + local.weights)
        rss, next_rss = gain + float(local.rss), next_gain + float(next_local.rss)
        if not (next_gain < gain and is_as_good(next_rss, rss, objective)):
            break
        point, gain, local = point + local.weights, next_gain, next_local
    return point, gain <= STATIONARY * float(local.rss) + objective.noise


def _climb_to_corner(objective: VariableProjection, point: Doubles) -> tuple[Doubles, bool]:
    """Climb to a minimum at a kink, where no slope is 0. It has converged if it moves little."""
    ends = np.full(objective.nonlinear_count, np.inf)
    rss = Objective(lambda points: objective.project(points)[1], -ends, ends)
    start = Candidate(rss(point[None])[0], point[: objective.nonlinear_count])
    corner = hill_climb(rss, start, first_step=CORNER_STEP).point
    is_near = abs(corner - start.point) <= CORNER_REACH * abs(start.point) + SMALLEST
    return objective.project(corner[None])[0][0], bool(is_near.all())


def _exact_residuals(
    model: RegressionModel, table: DataTable, parameters: Mapping[Symbol, float]
) -> Doubles:
    values = {parameter: sympy.Rational(value) for parameter, value in parameters.items()}
    misfit = model.scale * substitute(model.response - model.formula, values)
    (numerators, denominator), _ = in_fractions(misfit, model.columns, table.exact(), len(table))
    return (numerators / denominator).astype(float)


def _require_converged(
    model: RegressionModel, point: Doubles, local: LeastSquares, has_converged: bool
) -> None:
    where = ", ".join(f"{p} = {value:.6g}" for p, value in zip(model.parameters, point))
    pairs = zip(model.parameters, local.inflation)
    if vague := [str(parameter) for parameter, inflation in pairs if not inflation < UNIDENTIFIED]:
        raise InvalidInput(
            f"the data cannot determine {', '.join(vague)}: other values fit as well as {where}; "
            "remove a parameter, or check for a constant or misspelt column"
        )
    if not has_converged:
        raise Undecided(
            f"the fit did not converge, and was still moving at {where}; the best fit may lie at "
            "infinity: try a simpler model, or move the variables' origin into the data"
        )

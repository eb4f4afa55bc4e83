"""What a problem says about itself: its classes, its regions, its boundaries and its error."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Protocol

import sympy
from sympy import Expr, Symbol

from .._exact.quantities import BASE_BITS, accurate_ball, to_expr
from .._numerics import precision, to_float
from .._roots.scanning import Scanned
from .._solvers.line.partition import Partition
from .._solvers.line.rendering import closed_on_left, names_for, point_expr
from .._solvers.line.solution import Case, LineSolution
from .._solvers.reporting import reported_error
from .._solvers.solution import Solution
from .._solvers.spec import ProblemSpec
from ..errors import NoClosedForm, Undecided
from .classes import described
from .model import Block, Cell, Label, Table, abridged, listed
from .named_formula import named_error_of
from .rounding import MAX_FORMULA, at_most, has_unknowns, readable, short
from .terminal import plain

MAX_ROWS = 24
MAX_DESCRIPTION = 90  # characters
MAX_OUTLINED = 8  # classes, or variables, beyond which no boundary in space is written
# Past these sizes an error's formula is slow to build, and would be too long to print anyway.
MAX_CELLS, MAX_TERMS, MAX_VARIABLES, MAX_CLASSES = 5, 8, 12, 64


class Summarised(Protocol):
    """What is read of a ``Problem``, which lies in a higher layer."""

    @property
    def spec(self) -> ProblemSpec: ...
    @property
    def solution(self) -> Solution: ...
    @property
    def cases(self) -> Sequence[Case]: ...
    @property
    def error(self) -> Expr: ...
    @property
    def risk(self) -> Expr: ...
    def boundary_equation(self, first: Hashable, second: Hashable) -> sympy.Eq: ...


def summary(problem: Summarised) -> list[Block]:
    """Return the blocks that a problem prints as. What cannot be solved is said, not raised."""
    spec = problem.spec

    def row(k: int) -> list[Cell]:
        prior = short(to_expr(spec.priors[k]))
        return [Label(spec.labels[k]), prior, described(spec.classes[k], MAX_DESCRIPTION)]

    rows = abridged(len(spec.labels), row, MAX_ROWS)
    blocks: list[Block] = [Table(["class", "prior", "density"], rows)]
    if spec.assumptions:
        blocks.append(["assuming ", *listed([given.relation for given in spec.assumptions])])
    try:
        blocks += _answer(problem)
    except (NoClosedForm, Undecided) as error:
        blocks.append(Label(f"Not solved: {error}"))
    return blocks


def _answer(problem: Summarised) -> Iterator[Block]:
    """Return the blocks that suit the kind of the solution."""
    solution = problem.solution
    if isinstance(solution, LineSolution):
        return _on_the_line(problem, solution.partition)
    if problem.spec.is_vector_form:
        return _by_a_statistic(problem)
    if solution.line is not None:
        return _by_cases(problem)
    return _in_several_dimensions(problem)


def has_short_formula(spec: ProblemSpec, solution: Solution) -> bool:
    """Whether the error in several dimensions has a formula that is quick to write out."""
    from .._solvers.space.solution import SpaceSolution

    is_small = spec.dimension <= MAX_VARIABLES and len(spec.labels) <= MAX_CLASSES
    return is_small and isinstance(solution, SpaceSolution) and solution.has_formula


def _error(formula: Expr | None, value: Expr) -> Cell:
    if formula is None or not readable(formula):
        return ["error ≈ ", value]
    return ["error = ", formula] if formula.is_Integer else ["error = ", formula, " ≈ ", value]


def _risk(problem: Summarised, digits: int = 15) -> Iterator[Block]:
    if problem.spec.costs.is_plain:
        return
    if problem.spec.free_symbols:
        yield "The expected loss is in .risk."
    else:
        yield ["risk ≈ ", problem.risk.evalf(digits)]


def _winner(label: Hashable) -> Cell:
    return "(no class)" if label is None else Label(label)


def _on_the_line(problem: Summarised, partition: Partition) -> Iterator[Block]:
    with precision(BASE_BITS):
        names = names_for(partition.boundaries, problem.spec.variables[0])
        tables = [_regions(partition, names)]
        if names and not partition.discrete:
            tables.append(_boundaries(partition, names))
    yield from tables
    formula, proved = None, problem.solution.proved
    terms = sum(map(len, partition.weighted))
    if proved and len(names) < MAX_CELLS and terms <= MAX_TERMS:
        is_brief = readable(problem.error) and len(plain(problem.error)) < 60
        formula = problem.error if is_brief else problem.cases[0].named_error
    yield _error(formula, problem.solution.error_value(None))
    yield from _risk(problem)
    if not proved:
        yield incomplete(partition)


def is_scanned(partition: Partition) -> bool:
    """Whether a density has no formula, so that its crossings were found by a scan."""
    rules = (crossing.equation.rule for crossing in partition.envelope.crossings)
    return any(isinstance(rule, Scanned) for rule in rules)


def incomplete(partition: Partition) -> str:
    """Return the sentences that say why a list of boundaries is not proved complete."""
    if is_scanned(partition):
        return "The boundaries are not proved complete. They were found by a fine scan."
    return "The boundaries are not proved complete. Any others lie where too little mass is left."


def _regions(partition: Partition, names: dict[int, Symbol]) -> Table:
    spec, edges = partition.spec, partition.edges
    x, goes_left = spec.variables[0], [True, *closed_on_left(partition), False]
    cells = range(len(partition.decision_indices))[partition.span]

    def end(k: int) -> Expr:
        return names.get(id(edges[k])) or short(point_expr(edges[k]))

    def interval(k: int) -> Cell:
        if partition.discrete:
            return _whole_numbers(x, point_expr(edges[k]), point_expr(edges[k + 1]))
        parts: list[Cell] = [x]
        if not isinstance(edges[k], float):
            parts = [end(k), " < " if goes_left[k] else " ≤ ", x]
        if not isinstance(edges[k + 1], float):
            parts += [" ≤ " if goes_left[k + 1] else " < ", end(k + 1)]
        return parts if len(parts) > 1 else "everywhere"

    def row(number: int) -> list[Cell]:
        owner = partition.decision_indices[cells[number]]
        return [interval(cells[number]), _winner(None if owner is None else spec.decisions[owner])]

    return Table(["region", "winner"], abridged(len(cells), row, MAX_ROWS))


def _whole_numbers(x: Symbol, first: Expr, beyond: Expr) -> Cell:
    if beyond.is_infinite:
        return [x, " ≥ ", short(first)]
    if beyond == first + 1:
        return [x, " = ", first]
    return [short(first), " ≤ ", x, " ≤ ", short(beyond - 1)]


def _boundaries(partition: Partition, names: dict[int, Symbol]) -> Table:
    points = partition.boundaries

    def row(k: int) -> list[Cell]:
        exact = point_expr(points[k])
        if has_unknowns(exact):
            exact = "an isolated root"
        elif not readable(exact):
            exact = f"boundaries[{k}]"
        return [names[id(points[k])], to_float(accurate_ball(points[k], 53), 53), exact]

    return Table(["boundary", "decimal", "exact"], abridged(len(points), row, MAX_ROWS))


def _by_cases(problem: Summarised) -> Iterator[Block]:
    cases = problem.cases
    for number, case in enumerate(cases[:MAX_ROWS], 1):
        if len(cases) > 1:
            yield ""
            yield [f"Case {number}: ", case.condition]
        yield ["  winners, left to right: ", listed(list(map(_winner, case.winners)), ", ")]
        yield from (["  ", name, " = ", point] for name, point in zip(case.names, case.boundaries))
        forms = [case.error] if problem.spec.is_vector_form else [case.error, case.named_error]
        yield ["  error = ", min(forms, key=sympy.count_ops)]
    if len(cases) > MAX_ROWS:
        yield f"... and {len(cases) - MAX_ROWS} more in .cases"
    yield from _risk(problem)


def _by_a_statistic(problem: Summarised) -> Iterator[Block]:
    from .._solvers.statistic import reduction_of

    spec = problem.spec
    if (reduction := reduction_of(spec)) is None:
        if len(spec.labels) == 2:
            yield ["boundary: ", problem.boundary_equation(*spec.labels)]
        yield "No sufficient statistic has a known law, so the error has no formula."
        if not spec.free_symbols and problem.solution.is_quick:
            yield _error(None, reported_error(problem.solution).value)
        return
    names = reduction.spec.variables
    name = names[0] if len(names) == 1 else sympy.Tuple(*names)
    yield ["statistic: ", name, " = ", reduction.statistic.formula]
    if spec.free_symbols and len(names) == 1:
        yield from _by_cases(problem)
        return
    if spec.free_symbols:
        yield from named_error_of(spec, problem.solution)._blocks()
    else:
        yield _error(None, reported_error(problem.solution).value)
    yield from _risk(problem)


def _in_several_dimensions(problem: Summarised) -> Iterator[Block]:
    spec = problem.spec
    variables: list[Cell] = list(spec.variables)
    if len(variables) > MAX_VARIABLES:
        variables[3:-1] = ["..."]
    yield ["variables: ", listed(variables, ", ")]
    yield from _outline(problem)
    if spec.free_symbols:
        yield from named_error_of(spec, problem.solution)._blocks()
    elif (error := reported_error(problem.solution)).is_estimate:
        value, spread = float(error.value), error.standard_error
        yield f"error ≈ {value:.4g} with a standard error of {spread:.1g}, from error_estimate"
        return
    else:
        closed = has_short_formula(spec, problem.solution) and not has_unknowns(problem.error)
        yield _error(problem.error if closed else None, at_most(error.value, 10))
    yield from _risk(problem, 8)


def _outline(problem: Summarised) -> Iterator[Table]:
    """Yield the kind and the equation of each boundary, if they are quadrics and few."""
    from .._solvers.space.parametric import ParametricSpaceSolution
    from .._solvers.space.solution import SpaceSolution

    spec, space = problem.spec, problem.solution
    if not isinstance(space, SpaceSolution | ParametricSpaceSolution):
        return
    if max(len(spec.labels), spec.dimension) > MAX_OUTLINED or not space.has_quadric_boundaries:
        return
    pairs = space.touching_pairs

    def row(k: int) -> list[Cell]:
        first, second = pairs[k]
        side = problem.boundary_equation(first, second).lhs
        if not (readable(side) or spec.free_symbols):
            side = side.evalf(4)
        equation = [side, " = 0"] if len(plain(side)) <= MAX_FORMULA else "boundary_equation"
        kind = space.boundary_kind(first, second)
        return [[Label(first), " | ", Label(second)], str(kind or ""), equation]

    if pairs:
        yield Table(["between", "kind", "boundary"], abridged(len(pairs), row, MAX_ROWS))

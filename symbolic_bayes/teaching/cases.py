"""The derivation of a problem on the line that has symbols: one step for each case."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import sympy
from sympy import Expr

from .._documents import Block, Cell, Formula, Table, abridged, listed, plain, say, typed
from .._exact.cases.merging import leaves
from .._exact.cases.splitting import CaseSymbols
from .._solvers.line.parametric import ParametricLineSolution
from .._solvers.line.partition import Partition
from .._solvers.line.solution import Case
from ..errors import InvalidInput, Undecided
from ..problem import Problem
from .checks import CHECKED_DIGITS, agree
from .comparisons import PairComparison, comparison
from .lesson import Step
from .line import weighted_step, worked
from .line_notation import LineNotation
from .masses import as_integrals, error_parts, evaluated, risk_parts, risk_words, summed
from .notation import ERROR, MAX_ROWS, Notation, is_closed
from .parts import with_shared_parts_named
from .pictures import in_greek, picture_of
from .regions import maximum, other_boundaries, regions
from .statement import costs_step
from .symmetry import symmetries
from .trials import Point, holds, points_in, telling_point, trial_points

MAX_WORKED = 6  # cases worked in full
MAX_CONDITION = 50  # characters of a condition that fits a table
MAX_FORMULA = 70  # operations in a formula for all the cases
MAX_MATCHED = 12  # points of a case that are tried on each branch of the solver's own split


class CaseWorking(NamedTuple):
    """The derivation in one branch of the split. A ``generic`` one fixes no symbol's value."""

    generic: bool
    winners: tuple[object, ...]
    weighted: Step
    comparisons: list[PairComparison]
    boundaries: list[Block]
    regions: list[Block]
    integrals: list[Expr]
    terms: list[Expr]
    risk: list[Block]


def case_steps(problem: Problem, solution: ParametricLineSolution) -> Iterator[Step]:
    """Yield the steps after the statement. The cases are those of ``Problem.cases``, in order."""
    names, cases, points = Notation(problem.spec), problem.cases, trial_points(problem)
    branches = list(leaves(solution.split(lambda part, scope: _working_of(problem, part, scope))))
    branches.sort(key=lambda branch: not branch[0].generic)
    yield branches[0][0].weighted
    yield from costs_step(names)
    shared = _shared_opening([worked_case for worked_case, _ in branches if worked_case.generic])
    if shared:
        ratio, logarithm = shared
        yield Step("The ratio", ratio, "Write the ratio of the two sides of the comparison.")
        if logarithm:
            yield Step("Its logarithm", logarithm, "Take the logarithm, and collect the terms.")
    if len(cases) == 1:
        yield from _only_case(cases[0], branches[0][0], shared)
        checked = [0]
    else:
        yield _overview(cases, names)
        checked = []
        yield from _each_case(problem, branches, points, shared, checked)
        yield from _answer(problem, names)
    yield from _check(problem, checked, points)


def _working_of(problem: Problem, partition: Partition, scope: CaseSymbols) -> CaseWorking:
    notation = LineNotation(problem.spec, partition, scope.restored)
    comparisons = [comparison(crossing, notation) for crossing in worked(notation)]
    if len(comparisons) == 1:  # with more, one letter would name a part of each
        only = comparisons[0]
        comparisons = [only._replace(roots=with_shared_parts_named(only.roots, notation))]
    boundaries, parts = list(other_boundaries(notation)), error_parts(notation)
    risk: list[Block] = []
    if notation.has_costs and (costs := risk_parts(notation)):
        terms = [evaluated(notation, part) for part in costs]
        chain = "=", as_integrals(notation, costs), "=", terms
        risk = [risk_words(notation), Formula(notation.letter("R"), *chain)]
    owners = partition.decision_indices[partition.span]
    return CaseWorking(
        all(scope.restored(value) == symbol for symbol, value in scope.values.items()),
        tuple(None if owner is None else problem.spec.decisions[owner] for owner in owners),
        weighted_step(notation),
        comparisons,
        boundaries,
        [*regions(notation), *maximum(notation)],
        as_integrals(notation, parts),
        [evaluated(notation, part) for part in parts],
        risk,
    )


def _shared_opening(workings: Sequence[CaseWorking]) -> list[list[Block]]:
    """Return the ratio and its logarithm, if there is one comparison and all cases share it."""
    openings = [
        [[part.ratio, part.logarithm] for part in worked_case.comparisons]
        for worked_case in workings
    ]
    is_shared = openings and len(openings[0]) == 1 and all(o == openings[0] for o in openings)
    return openings[0][0] if is_shared else []


def _roots(worked_case: CaseWorking, seen: list[list[Block]]) -> Iterator[Block]:
    """Yield the working of the comparisons, less what has been ``seen``, which is added to."""
    has_shared_logarithm = len(seen) > 1 and bool(seen[1])
    for ratio, logarithm, (_, reduction, outcome), roots, _ in worked_case.comparisons:
        if ratio not in seen and not (has_shared_logarithm and logarithm == seen[1]):
            yield from ratio
        if logarithm not in seen:
            yield from logarithm
        if reduction and reduction in seen:
            yield "The equation is solved as before."
        else:
            yield from reduction
        yield from (*outcome, *roots)
    yield from worked_case.boundaries


def _error(case: Case, worked_case: CaseWorking) -> list[Block]:
    chain: list[object] = ["=", worked_case.integrals] if worked_case.integrals else []
    chain += summed(worked_case.terms, case.error, MAX_FORMULA // 2)
    words = "The error is the mass of each class in the regions of the others."
    return [words, Formula(ERROR, *chain)]


def _only_case(case: Case, worked_case: CaseWorking, shared: list[list[Block]]) -> Iterator[Step]:
    if blocks := list(_roots(worked_case, shared)):
        yield Step("The boundaries", blocks, "Find the boundaries.")
    yield Step("The regions", worked_case.regions, "Give the region of each decision.")
    yield Step(
        "The error", _error(case, worked_case), "Write the error as integrals, and evaluate them."
    )
    if worked_case.risk:
        yield Step("The risk", worked_case.risk, "Write the risk as integrals, and evaluate them.")


def _overview(cases: Sequence[Case], names: Notation) -> Step:
    indices = {label: index for index, label in enumerate(names.spec.decisions)}
    is_brief = all(len(plain(case.condition)) <= MAX_CONDITION for case in cases)

    def row(k: int) -> list[Cell]:
        winners = [names.decision(indices.get(label)) for label in cases[k].winners]
        decisions = listed(winners, ", ")
        if len(winners) == 1:
            decisions = say("always %s, with %s = %s", winners[0], ERROR, cases[k].error)
        return [str(k + 1), cases[k].condition, decisions] if is_brief else [str(k + 1), decisions]

    blocks: list[Block] = ["The answer turns on signs that the symbols leave open."]
    header = ["case", "condition", "decisions, from left to right"]
    if not is_brief:
        header.remove("condition")
        numbered = enumerate(cases[:MAX_ROWS], 1)
        blocks += (Formula(case.condition, where=f"(case {k})") for k, case in numbered)
    blocks.append(Table(header, abridged(len(cases), row)))
    task = "Find the boundaries, the regions and the error. Say how they depend on the symbols."
    return Step("The cases", blocks, task)


def _branch_of(
    problem: Problem,
    case: Case,
    branches: list[tuple[CaseWorking, sympy.Basic]],
    points: list[Point],
) -> tuple[CaseWorking, sympy.Basic] | None:
    """Return a branch whose working gives a case, and the part of the case that it covers."""
    alike = [branch for branch in branches if branch[0].winners == case.winners]
    for worked_case, condition in alike:
        if len(alike) == 1 or condition == case.condition:
            return worked_case, case.condition
    inside = list(islice(points_in(problem, case.condition, points), MAX_MATCHED))
    return next((branch for branch in alike if any(holds(branch[1], p) for p in inside)), None)


def _each_case(
    problem: Problem,
    branches: list[tuple[CaseWorking, sympy.Basic]],
    points: list[Point],
    shared: list[list[Block]],
    done: list[int],
) -> Iterator[Step]:
    """Yield each case that has a boundary, and add to ``done`` those that are worked in full.

    For counts, a case that fixes a symbol, as a probability of 0 does, is only listed.
    """
    cases, mirrors, seen = problem.cases, symmetries(problem.spec), list(shared or [[], []])
    for k, case in enumerate(cases):
        if len(case.winners) < 2:
            continue
        opening = say("Suppose that %s.", case.condition)
        images = (
            (source, mirror.words)
            for source in done
            for mirror in mirrors
            if mirror.maps(cases[source].condition, case.condition)
        )
        if image := next(images, None):
            words = f" By symmetry this follows from case {image[0] + 1}: "
            yield Step(f"Case {k + 1}", [[opening, words, image[1], "."]])
            continue
        branch = _branch_of(problem, case, branches, points) if len(done) < MAX_WORKED else None
        if branch is None:
            continue
        worked_case, part = branch
        if part != case.condition:
            opening += say(" The working is for %s; the result holds in the whole case.", part)
        if worked_case.generic or not problem.classes[0].discrete:
            blocks = [
                opening,
                *_roots(worked_case, seen),
                *worked_case.regions,
                *_error(case, worked_case),
                *worked_case.risk,
            ]
            seen += [part.working.reduction for part in worked_case.comparisons]
            done.append(k)
            yield Step(f"Case {k + 1}", blocks)


def _answer(problem: Problem, names: Notation) -> Iterator[Step]:
    task = "Write the %s in terms of the parameters, for every case."
    if is_closed(problem.error, MAX_FORMULA):
        blocks = ["Put the cases together.", Formula(ERROR, "=", problem.error)]
        yield Step("The error", blocks, task % "error")
    if names.has_costs and is_closed(problem.risk, MAX_FORMULA):
        yield Step("The risk", [Formula(names.letter("R"), "=", problem.risk)], task % "risk")


def _check(problem: Problem, numbers: list[int], points: list[Point]) -> Iterator[Step]:
    """Try the formula in each of these cases, at values where the boundaries matter."""
    rows, examples = [], []
    for k in numbers:
        case = problem.cases[k]
        point = telling_point(problem, case.error, points_in(problem, case.condition, points))
        if point is None:
            continue
        with suppress(InvalidInput, Undecided):
            example = problem.subs(point)
            formula = sympy.N(problem.error.subs(point), CHECKED_DIGITS)
            again = example.error_by_quadrature(CHECKED_DIGITS)
            rows.append([str(k + 1), *map(typed, point.values()), formula, again])
            examples.append(example)
    if not rows:
        return
    agreed = all(agree(formula, again) for *_, formula, again in rows)
    header = ["case", *problem.parameters, "formula", "numerically"]
    first = 0 if len(problem.cases) > 1 else 1
    blocks: list[Block] = [
        "Put in values, and find the error again with no distribution function.",
        Table(header[first:], [row[first:] for row in rows]),
        "They agree." if agreed else "They DISAGREE.",
    ]
    caption = ["for ", *listed([[s, " = ", v] for s, v in zip(header[1:], rows[0][1:-2])], ", ")]
    blocks += picture_of(examples[0], Notation(problem.spec), in_greek(caption))
    yield Step("A check", blocks, "Check your formula at values of your own.")

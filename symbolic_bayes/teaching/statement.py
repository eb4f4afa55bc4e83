"""The steps that open the derivation of any problem."""

from collections.abc import Iterator

import sympy
from sympy import Expr
from sympy.logic.boolalg import Boolean

from .._documents import Block, Cell, Formula, Label, Table, abridged, listed, say
from .._documents.classes import described
from .._exact.declared import declared_sign
from .._exact.quantities import to_expr
from .._solvers.cases import constraints_of
from .._solvers.spec import ProblemSpec
from .lesson import Step
from .notation import ERROR, Notation, by_truth

MAX_VARIABLES = 8  # that are listed, and whose covariances are written out
MAX_COVARIANCES = 4
ORDERS = sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge
MAX_COSTS = 8  # rows and columns of a loss matrix
MAX_DECISIONS = 6  # whose expected costs are written out


def statement(spec: ProblemSpec, goal: Cell | None = None) -> Step:
    """Return the step that gives the classes, costs and priors; with a ``goal``, no priors."""
    names, count = Notation(spec), len(spec.labels)
    normals = names.normals if len(spec.variables) <= MAX_VARIABLES else []

    def row(index: int) -> list[Cell]:
        cells: list[Cell] = [str(names.subscript(index))]
        if not names.numbered:
            cells.append(Label(spec.labels[index]))
        if goal is None:
            cells.append(to_expr(spec.priors[index]))
        if normals:
            return [*cells, sympy.Tuple(*normals[index].mean)]
        return [*cells, described(spec.classes[index])]

    header: list[Cell] = [["class ", names.i]] if names.numbered else [names.i, "class"]
    if goal is None:
        header.append(["prior ", names.letter("q", names.i)])
    if normals:
        header.append(["mean ", names.letter("mu", names.i)])
    else:
        header.append(["distribution"])
    blocks = [_opening(names), Table(header, abridged(count, row))]
    if normals:
        blocks += _covariances(names)
    blocks += _costs(names)
    if conditions := assumed(spec):
        blocks.append(["Assume that ", *listed(conditions), "."])
    return Step("The problem", [*blocks, goal or _goal(names)])


def _opening(names: Notation) -> Block:
    spec = names.spec
    if len(spec.variables) == 1:
        seen: Cell = spec.variables[0]
    elif len(spec.variables) <= MAX_VARIABLES:
        seen = [names.letter("X"), " = ", sympy.Tuple(*spec.variables)]
    else:
        seen = [names.letter("X"), f" in {spec.dimension} dimensions"]
    kind = "normal classes" if names.normals else "classes"
    law = "probability function" if spec.classes[0].discrete else "density"
    words = (
        f"An observation %s comes from one of {len(spec.labels)} {kind}. Class %s has the {law} %s."
    )
    return say(words, seen, names.i, names.function("f", names.i))


def _goal(names: Notation) -> Cell:
    spec = names.spec
    goal = say("Find the rule of least error, and its probability of error %s", ERROR)
    if names.has_costs:
        words = "Find the rule of least expected cost, its probability of error %s, and that cost,"
        goal = say(f"{words} the risk %s", ERROR, names.letter("R"))
    if spec.free_symbols:
        goal += [", in terms of ", *listed(sorted(spec.free_symbols, key=str))]
    return [*goal, "."]


def assumed(spec: ProblemSpec) -> list[Cell]:
    """Return what is taken for granted of the symbols: as declared, as needed, and as assumed."""
    symbols = sorted(spec.free_symbols, key=str)
    scalars = [symbol for symbol in symbols if isinstance(symbol, sympy.Symbol)]
    relations = [relation for symbol in scalars for relation in declared_sign(symbol)]
    for expr, allows_zero in constraints_of(spec.classes, spec.priors) if symbols else ():
        if not (expr.is_positive or (allows_zero and expr.is_nonnegative)):
            relations.append(_above_zero(expr, allows_zero))
    given = [assumption.relation for assumption in spec.assumptions]
    relations = [relation for relation in relations if not _follows(relation, given)] + given
    wholes: list[Cell] = []
    for symbol in (symbol for symbol in scalars if symbol.is_integer):
        if (positive := sympy.Gt(symbol, 0, evaluate=False)) in relations:
            relations = [relation for relation in relations if relation != positive]
            wholes.append([symbol, " is a positive whole number"])
        else:
            wholes.append([symbol, " is a whole number"])
    return [*_chained(list(dict.fromkeys(relations))), *wholes]


def _follows(relation: Boolean, given: list[Boolean]) -> bool:
    """Whether an order is a weaker form of a given one, as s > 0 is of s > 1."""
    margin = relation.gts - relation.lts
    gaps = (margin - (other.gts - other.lts) for other in given if isinstance(other, ORDERS))
    return any(gap.is_number and gap.is_positive for gap in gaps)


def _above_zero(expr: Expr, allows_zero: bool) -> Boolean:
    """Write 1 − q > 0 as q < 1."""
    terms = sympy.Add.make_args(expr)
    smaller = -sympy.Add(*(term for term in terms if term.could_extract_minus_sign()))
    relation = (sympy.Ge if allows_zero else sympy.Gt)(expr + smaller, smaller, evaluate=False)
    return relation.reversed if relation.lhs.is_number else relation


def _chained(relations: list[Boolean]) -> list[Boolean]:
    """Join 0 < q and q < 1 into one, and drop 0 < b where 0 < a < b says as much."""
    orders = [r for r in relations if isinstance(r, ORDERS)]
    joined: dict[Boolean, Boolean | None] = {}
    for lower in (relation for relation in orders if relation.lts == 0):
        uppers = (r for r in orders if r.lts == lower.gts and r not in joined)
        if lower not in joined and (upper := next(uppers, None)) is not None:
            joined |= {lower: sympy.And(lower, upper, evaluate=False), upper: None}
            implied = (r for r in orders if r.lts == 0 and r.gts == upper.gts)
            if "=" not in lower.rel_op:
                joined |= {r: None for r in implied if r not in joined}
    kept = (joined.get(relation, relation) for relation in relations)
    return [relation for relation in kept if relation is not None]


def _covariances(names: Notation) -> Iterator[Block]:
    laws = names.normals
    if all(map(laws[0].shares_shape, laws)):
        yield "They share one covariance matrix."
        yield Formula(names.letter("Sigma"), "=", _compact(laws[0].covariance))
    elif len(laws) <= MAX_COVARIANCES:
        yield "These are their covariance matrices."
        for index, law in enumerate(laws):
            yield Formula(
                names.letter("Sigma", names.subscript(index)), "=", _compact(law.covariance)
            )


def _compact(matrix: sympy.MatrixBase) -> sympy.Basic:
    is_large_diagonal = matrix.rows > 2 and matrix.is_diagonal()
    return sympy.Function("diag")(*matrix.diagonal()) if is_large_diagonal else matrix


def _costs(names: Notation) -> Iterator[Block]:
    costs, count = names.spec.costs, min(len(names.spec.labels), MAX_COSTS)
    if costs.loss is not None:
        yield "Each decision has a cost, which depends on the true class."
        yield by_truth(list(map(names.decision, range(count))), (r[:count] for r in costs.loss))
    if costs.reject is not None:
        wrong = "" if costs.loss else ", where a wrong class costs 1"
        yield say(f"We may also reject, and name no class, at a cost of %s{wrong}.", costs.reject)


def risk_of(names: Notation, decision: int) -> list[Expr]:
    """Return the terms of a decision's expected cost at a point."""
    count = len(names.spec.labels)
    return [to_expr(names.spec.costs.row(i, count)[decision]) * names.g(i) for i in range(count)]


def costs_step(names: Notation) -> Iterator[Step]:
    """Yield the step that weighs the densities by the costs, if there are any."""
    if not names.has_costs:
        return
    j = names.letter("j")
    words = (
        "Multiply each weighted density by what decision %s costs for its class, and add. The sum "
        "%s is proportional to the expected cost at a point, so the best decision has the least."
    )
    blocks: list[Block] = [say(words, j, names.function("r", j))]
    if len(names.spec.labels) <= MAX_DECISIONS:
        for decision in range(len(names.spec.decisions)):
            cost = names.function("r", names.subscript(decision))
            blocks.append(Formula(cost, "=", risk_of(names, decision)))
    task = "Write the expected cost of each decision at a point in terms of the weighted densities."
    yield Step("Expected costs", blocks, task)

"""The program of a problem: thresholds if it has them, or a comparison of log densities."""

import ast
import math
from collections.abc import Hashable, Sequence

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from .._arrays.values import nearest_double
from .._exact.prints_as import unguarded
from .._exact.quantities import BASE_BITS, to_double, to_expr
from .._numerics import precision
from .._solvers.line.solution import Case, LineSolution
from ..distributions.distribution import Distribution
from ..distributions.multivariate.elliptical import Elliptical
from ..problem import Problem
from .cancellation import StablePrinter
from .densities import LogWeights, is_whole
from .logarithms import log_size, may_overflow, support_of
from .printer import CodePrinter
from .scores import TIE
from .syntax import Block, Program, assign, call, comment, expression, joined, statements, when
from .validity import refusal

TOO_CLOSE = 1e-9  # relative: log densities that differ by less are left to the closed forms
BOUNDARY_ROUNDING = 1e-15  # relative: a point this close to a closed form counts as on it
BESIDE_ZERO = 1e-300  # a step off 0 whose products are not yet subnormal


def by_thresholds(problem: Problem, solution: LineSolution, code: CodePrinter) -> Program:
    """Return the program of a numeric problem on the line, with the doubles of ``classify``."""
    classifier = solution.classifier
    thresholds, winners = classifier.thresholds, classifier.decision_indices.tolist()
    body = _whole_numbers_only(problem, code)
    tables: dict[str, Sequence[float]] = {}
    with precision(BASE_BITS):
        gaps = sorted({tuple(map(to_double, gap)) for gap in classifier.partition.unsearched})
    if gaps:
        weighing = Weighing(problem, code)
        inside = [expression("low <= x and x <= high", low=low, high=high) for low, high in gaps]
        body += comment("The search for boundaries did not go here.")
        body.append(when(joined(ast.Or(), inside), weighing.logs() + weighing.decision()))
        tables |= weighing.weights.tables
    if thresholds:
        tables |= {"THRESHOLDS": thresholds, "WINNERS": winners}
        body += comment("Each threshold is the first double that goes to the next winner.")
        body += statements("return WINNERS[cell_of(x, THRESHOLDS, n)]", n=len(thresholds))
    else:
        body += statements("return winner", winner=winners[0])
    return code.program(body, tables)


def by_densities(problem: Problem, code: CodePrinter) -> Program:
    """Return the program of a problem in space."""
    weighing = Weighing(problem, code)
    body = refusal(problem, code, strict=False) + _whole_numbers_only(problem, code)
    body += weighing.logs()
    return code.program(body + weighing.decision(), weighing.weights.tables)


def by_cases(problem: Problem, code: CodePrinter, cases: Sequence[Case]) -> Program:
    """Return the program of symbols on the line. Any ``cases`` settle what rounding leaves open."""
    weighing = Weighing(problem, code)
    tables: dict[str, Sequence[float]] = dict(weighing.weights.tables)
    body = refusal(problem, code, strict=False) + _whole_numbers_only(problem, code)
    body += weighing.logs()
    functions: list[ast.FunctionDef] = []
    if cases:
        forms = ClosedForms(problem, code, cases)
        tables["WINNERS"] = forms.winners()
        functions = [forms.which_case(), forms.boundaries()]
        body += statements(
            "place: int = earliest\nif isfinite(top) and place == latest: return place",
            earliest=weighing.winner(TOO_CLOSE),
            latest=weighing.winner(-TOO_CLOSE),
            top=weighing.top,
        )
        body += forms.decision()
    elif not problem.classes[0].discrete:
        body += _beside_ends(problem, code, weighing.top)
    return code.program(body + weighing.decision(), tables, functions)


def _whole_numbers_only(problem: Problem, code: CodePrinter) -> Block:
    tests = [is_whole(problem.variables[k]) for k in problem.classes[0].discrete_axes]
    if not tests:
        return []
    return statements("if not whole: return -1", whole=code(sympy.And(*tests)))


def _supports(problem: Problem) -> list[Boolean]:
    return [_support(law, problem.variables) for law in problem.classes]


def _support(law: Distribution, point: Sequence[Symbol]) -> Boolean:
    if isinstance(law, Elliptical) and not law.is_singular:  # its density is slow to write out
        return S.true
    return support_of(unguarded(law.density(*point)))


def _beside_ends(problem: Problem, code: CodePrinter, top: ast.expr) -> Block:
    """Return statements that move a point from the end of a support to just inside it."""
    tests = [test.canonical for test in sympy.Tuple(*_supports(problem)).atoms(sympy.Ge, sympy.Le)]
    inward = {
        nearest_double(test.rhs): 1 if isinstance(test, sympy.Ge) else -1
        for test in sympy.ordered(tests)
        if test.lhs == problem.x and test.rhs.is_number
    }
    block: Block = []
    for end, side in sorted(inward.items()):
        beside = end + side * max(math.ulp(end), BESIDE_ZERO)
        if beside not in inward:
            again = call("classify", beside, *code.arguments)
            template = "if x == end and not isfinite(top): return again"
            block += statements(template, end=end, top=top, again=again)
    note = "Where a support ends, densities that vanish or blow up are compared beside it."
    return comment(note) + block if block else []


class Weighing:
    """Statements that weigh the classes at a point, and pick the decision of least risk."""

    def __init__(self, problem: Problem, code: CodePrinter) -> None:
        self.problem, self.code = problem, code
        self.costs, self.weights = problem.spec.costs, LogWeights(problem.spec)
        self.count = len(problem.labels)
        self.top = expression("logs[largest(logs, count, 0.0)]", count=self.count)

    def logs(self) -> Block:
        """Return the statements that fill ``logs``, and ``costs`` if there is a loss matrix."""
        count, reject = self.count, self.costs.reject
        scores_rejection = self.costs.loss is None and reject is not None
        logs = [*self.weights.logs, S.NegativeInfinity] if scores_rejection else self.weights.logs
        block = comment(
            "The logarithm of prior times density for each class, up to a term that they share."
        )
        block.append(assign("logs", self.code(logs)))
        block += self._lone_classes() + self._singular_classes()
        if self.costs.loss is not None:
            by_decision = [cost for row in costs_by_decision(self.problem) for cost in row]
            block.append(assign("costs", self.code(by_decision)))
        elif reject is not None:
            gain = sympy.Max(1 - reject, 0, evaluate=reject.is_number)
            block += comment("Rejecting scores 1 - cost, times the sum of them all.")
            block += statements(
                "logs[count] = gain + log_sum(ones, logs, count)",
                count=count,
                gain=self.code(log_size(gain)),
                ones=[1.0] * count,
            )
        return block

    def _singular_classes(self) -> Block:
        ranks = [law.rank for law in self.problem.classes]
        block: Block = []
        for rank in sorted(set(ranks))[:-1]:
            wider = [k for k, other in enumerate(ranks) if other > rank]
            present = [expression("logs[k] > -inf", k=k) for k, r in enumerate(ranks) if r == rank]
            outweighed = statements("\n".join(f"logs[{k}] = -inf" for k in wider))
            block += comment("On its subspace, a singular class outweighs all wider ones.")
            block.append(when(joined(ast.Or(), present), outweighed))
        return block

    def winner(self, margin: float) -> ast.expr:
        """Return the index of the best decision, if a later one must lead by ``margin``."""
        logs, decisions = ast.Name("logs"), len(self.problem.spec.decisions)
        if self.costs.loss is not None:
            return call("least_risk", logs, ast.Name("costs"), self.count, decisions, margin)
        return call("largest", logs, decisions, margin)

    def decision(self) -> Block:
        """Return the statements that end ``classify``."""
        template = "if not top > -inf: return -1\nreturn winner"
        return statements(template, top=self.top, winner=self.winner(TIE))

    def _lone_classes(self) -> Block:
        """Return statements that give a class the points that are on no other support."""
        steep = [k for k, log in enumerate(self.weights.logs) if may_overflow(log)]
        if not steep:
            return []
        pairs = zip(_supports(self.problem), self.problem.priors)
        supports = [inside & (prior > 0) for inside, prior in pairs]
        block: Block = []
        for k in steep:
            alone = supports[k] & ~sympy.Or(*supports[:k], *supports[k + 1 :])
            if alone is not S.false:
                block += statements("if alone: logs[k] = 0.0", alone=self.code(alone), k=k)
        note = "Alone on its support, a class wins even if its logarithm overflows."
        return comment(note) + block if block else []


class ClosedForms:
    """The functions ``which_case`` and ``boundaries`` of a problem with symbolic parameters."""

    def __init__(self, problem: Problem, code: CodePrinter, cases: Sequence[Case]) -> None:
        self.problem, self.code = problem, code
        # The conditions under which each pair of boundaries and winners holds.
        self.answers: dict[tuple[tuple[Expr, ...], tuple[Hashable, ...]], list[Boolean]] = {}
        for case in cases:
            answer = tuple(case.boundaries), tuple(case.winners)
            self.answers.setdefault(answer, []).append(case.condition)
        equations = {equation for case in cases for equation in case.condition.atoms(sympy.Eq)}
        anchors = {}
        for equation in sorted(equations, key=str):
            value, symbol = sorted(equation.args, key=sympy.default_sort_key)
            if symbol.is_Symbol:
                anchors[symbol] = value
        self.stable = StablePrinter(code, anchors)
        self.width = max(len(winners) for _, winners in self.answers)
        self._row = statements("row: int = found", found=call("which_case", *code.arguments))

    def winners(self) -> list[int]:
        """Return a row of ``width`` decisions for each answer, run together."""
        indices = decision_indices(self.problem)
        table: list[int] = []
        for _, winners in self.answers:
            table += [indices[label] for label in winners] + [-1] * (self.width - len(winners))
        return table

    def which_case(self) -> ast.FunctionDef:
        """Return the function that gives the row of the answer, or -1."""
        body = refusal(self.problem, self.code, strict=True)
        for row, conditions in enumerate(self.answers.values()):
            for condition in conditions:
                body += statements("if holds: return row", holds=self.stable(condition), row=row)
        return self.code.function("which_case", "int", body + statements("return -1"))

    def boundaries(self) -> ast.FunctionDef:
        """Return the function that gives the boundaries."""
        body = comment("The ascending points where the winner changes.") + self._row
        for k, (points, _) in enumerate(self.answers):
            formulas = [line for point in points for line in comment(str(point))]
            body.append(when(expression("row == k", k=k), formulas + self.stable.returning(points)))
        return self.code.function("boundaries", "list[float]", body + statements("return [nan]"))

    def decision(self) -> Block:
        """Return the statements that decide by the boundaries."""
        is_discrete = self.problem.classes[0].discrete
        inside = sympy.Or(*_supports(self.problem))
        body: Block = []
        if not is_discrete and inside == (self.problem.x >= 0):
            # A boundary next to 0 may underflow to it.
            body += statements("if x == 0.0: return WINNERS[width * row]", width=self.width)
        body.append(assign("points", call("boundaries", *self.code.arguments)))
        body += statements(
            "return winner_at(x, rounding, points, len(points), WINNERS, width * row)",
            rounding=0.0 if is_discrete else BOUNDARY_ROUNDING,
            width=self.width,
        )
        tests = [expression("row >= 0")]
        if inside is not S.true:
            tests.append(self.code(inside))
        note = "The densities are too close for doubles, or out of range: the boundaries decide."
        return [*comment(note), *self._row, when(joined(ast.And(), tests), body)]


def costs_by_decision(problem: Problem) -> list[list[Expr]]:
    """Return, for each decision, its cost under each class."""
    count = len(problem.labels)
    rows = [problem.spec.costs.row(truth, count) for truth in range(count)]
    return [list(map(to_expr, column)) for column in zip(*rows)]


def decision_indices(problem: Problem) -> dict[Hashable, int]:
    """Return what ``classify`` gives for each decision, and for ``None``, which is no class."""
    return {None: -1} | {label: k for k, label in enumerate(problem.spec.decisions)}

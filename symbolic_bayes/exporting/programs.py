"""The program of a problem: thresholds where it has them, and otherwise a contest of log densities."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import sympy
from sympy import S

from .._documents.printers import one_line
from .._exact.quantities import BASE_BITS, to_double, to_expr
from .._numerics import precision
from ..distributions.family import Count, Family
from ..problem import Problem
from .cancellation import Careful
from .densities import LogWeights, is_whole
from .doubles import Doubles, double
from .logarithms import log_size, support_of, unguarded
from .rule import TIE
from .translation import indented

DOUBT = 1e-9  # scores closer than this share of their size are left to the closed forms


def comment(text: str) -> list[str]:
    """Return the statements that stand for a comment."""
    return [repr(line) for line in textwrap.wrap(one_line(text).replace("\\", "\\ "), 90)]


def by_thresholds(problem: Problem, code: Doubles, opening: list[str]) -> list[str]:
    """Return the program of a numeric problem on the line. It has the very doubles that ``classify`` has."""
    classifier, tables = problem.solution.classifier, []
    thresholds, winners = classifier.thresholds, classifier.owners.tolist()
    body = [f"if not {code(is_whole(problem.x))}: return -1"] * problem.classes[0].discrete
    if not problem.proved:
        with precision(BASE_BITS):
            crossings = classifier.partition.envelope.unproved
            ends = {tuple(map(to_double, s)) for c in crossings for s in c.equation.rule.unsearched}
        unsearched = " or ".join(f"({low!r} <= x and x <= {high!r})" for low, high in sorted(ends))
        contest = Contest(problem, code)
        body += [*comment("The search for boundaries did not go here."), f"if {unsearched}:"]
        body += indented([*contest.statements(), *contest.ending()])
    if thresholds:
        tables = [f"THRESHOLDS = {thresholds}", f"WINNERS = {winners}"]
        body += comment("Each threshold is the first double that goes to the next winner.")
        body.append(f"return WINNERS[cell_of(x, THRESHOLDS, {len(thresholds)})]")
    else:
        body.append(f"return {winners[0]}")
    return [*tables, *opening, *indented(body)]


def by_densities(
    problem: Problem, code: Doubles, opening: list[str], cases: Sequence[Any]
) -> list[str]:
    """Return the program of any problem. Its ``cases``, if any, settle what rounding leaves open."""
    contest = Contest(problem, code)
    head = [f"{name} = {numbers}" for name, numbers in contest.weights.tables.items()]
    body = _refusal(problem, code, strict=False)
    if len(problem.variables) == 1 and problem.classes[0].discrete:
        body.append(f"if not {code(is_whole(problem.x))}: return -1")
    body += contest.statements()
    if cases:
        forms = ClosedForms(problem, code, cases)
        head += forms.functions()
        body += [
            f"place: int = {contest.winner(DOUBT)}",
            f"if isfinite({contest.top}) and place == {contest.winner(-DOUBT)}: return place",
            *forms.statements(),
        ]
    elif len(problem.variables) == 1 and not problem.classes[0].discrete:
        body += _beside_ends(problem, code, contest.top)
    return [*head, *opening, *indented(body + contest.ending())]


def _supports(problem: Problem) -> list[Any]:
    return [support_of(unguarded(law.density(problem.x))) for law in problem.classes]


def _beside_ends(problem: Problem, code: Doubles, top: str) -> Iterator[str]:
    """Yield statements that move a point from the end of a support to just inside it."""
    tests = [test.canonical for test in sympy.Tuple(*_supports(problem)).atoms(sympy.Ge, sympy.Le)]
    tests = sorted(
        (test for test in tests if test.lhs == problem.x and test.rhs.is_number), key=str
    )
    sides = {double(test.rhs): 1 if test.rel_op == ">=" else -1 for test in tests}
    if sides:
        yield from comment(
            "Where a support ends, densities that vanish or blow up are compared beside it."
        )
    for end, side in sorted(sides.items()):
        if (beside := end + side * max(math.ulp(end), 1e-300)) not in sides:
            again = ", ".join([repr(beside), *code.parameters.values()])
            yield f"if x == {end!r} and not isfinite({top}): return classify({again})"


def _constraints(law: Any, strict: bool) -> Iterator[Any]:
    """Yield the conditions on the parameters. Unless ``strict``, a chance may be 0 or 1."""
    if hasattr(law, "components"):
        yield from (test for part in law.components for test in _constraints(part, strict))
        yield from (_above(weight, True) for weight in getattr(law, "weights", ()))
    elif hasattr(law, "covariance") and law.free_symbols:
        spread = law.reduced.covariance
        yield from (_above(spread[:k, :k].det(), False) for k in range(1, spread.rows + 1))
    elif hasattr(law, "constraints"):
        lenient = law.discrete and not strict
        yield from (_above(value, closed or lenient) for value, closed in law.constraints())
        kinds = type(law).__annotations__ if isinstance(law, Family) else {}
        yield from (is_whole(getattr(law, name)) for name, kind in kinds.items() if kind == Count)


def _above(value: Any, closed: bool) -> Any:
    return (sympy.Ge if closed else sympy.Gt)(value, 0, evaluate=False)


def _refusal(problem: Problem, code: Doubles, strict: bool) -> list[str]:
    """Return a statement that turns away parameters that are out of range."""
    conditions = [test for law in problem.classes for test in _constraints(law, strict)]
    conditions += [_above(prior, not strict) for prior in problem.priors]
    tests = [f"isfinite({name})" for name in code.parameters.values()]
    tests += [code(test) for test in conditions if test.lhs.free_symbols]
    return [f"if not ({' and '.join(dict.fromkeys(tests))}): return -1"] if tests else []


class Contest:
    """Statements that weigh the classes at a point, and pick the decision of least risk."""

    def __init__(self, problem: Problem, code: Doubles) -> None:
        self.spec, self.code = problem.spec, code
        self.problem, self.weights = problem, LogWeights(problem.spec)
        self.count = len(problem.labels)
        self.top = f"logs[largest(logs, {self.count}, 0.0)]"

    def statements(self) -> list[str]:
        spec, count = self.spec, self.count
        lines = comment(
            "The logarithm of prior times density for each class, up to a term that they share."
        )
        logs = [self.code(log) for log in self.weights.logs]
        by_margin = spec.loss is None and spec.reject is not None
        lines.append(f"logs = [{', '.join(logs + ['-inf'] * by_margin)}]")
        lines += self._alone(logs)
        ranks = list(map(spec.rank, spec.classes))
        for rank in sorted(set(ranks))[:-1]:
            lines += comment("On its flat, a singular class outweighs all wider ones.")
            lines.append(
                f"if {' or '.join(f'logs[{k}] > -inf' for k in range(count) if ranks[k] == rank)}:"
            )
            lines += indented([f"logs[{k}] = -inf" for k in range(count) if ranks[k] > rank])
        if spec.loss:
            costs = [
                to_expr(spec.cost(i, j)) for j in range(len(spec.decisions)) for i in range(count)
            ]
            lines.append(f"costs = {self.code(costs)}")
        elif by_margin:
            lines += comment("Rejecting scores 1 - cost, times the sum of them all.")
            total = f"log_sum({[1.0] * count}, logs, {count})"
            cost = to_expr(spec.cost(0, count))
            gain = sympy.Max(1 - cost, 0, evaluate=cost.is_number)
            lines.append(f"logs[{count}] = {self.code(log_size(gain))} + {total}")
        return lines

    def _alone(self, logs: list[str]) -> Iterator[str]:
        """Yield statements that give a class the points that are on no other support."""
        steep = [k for k, log in enumerate(logs) if "exponential(" in log or "raised(" in log]
        if len(self.spec.variables) > 1 or not steep:
            return
        pairs = zip(_supports(self.problem), self.problem.priors)
        supports = [inside & (prior > 0) for inside, prior in pairs]
        for k in steep:
            if (alone := supports[k] & ~sympy.Or(*supports[:k], *supports[k + 1 :])) is not S.false:
                yield from comment(
                    "Alone on its support, a class wins even if its logarithm overflows."
                )
                yield f"if {self.code(alone)}: logs[{k}] = 0.0"

    def winner(self, slack: float) -> str:
        decisions = len(self.spec.decisions)
        if self.spec.loss:
            return f"least_risk(logs, costs, {self.count}, {decisions}, {slack})"
        return f"largest(logs, {decisions}, {slack})"

    def ending(self) -> list[str]:
        return [f"if not {self.top} > -inf: return -1", f"return {self.winner(TIE)}"]


class ClosedForms:
    """The functions ``which_case`` and ``boundaries`` of a problem with symbolic parameters."""

    def __init__(self, problem: Problem, code: Doubles, cases: Sequence[Any]) -> None:
        self.problem, self.code = problem, code
        self.answers: dict[Any, list[Any]] = {}  # the conditions under which each pair holds
        for case in cases:
            self.answers.setdefault((case.boundaries, case.winners), []).append(case.condition)
        equations = {equation for case in cases for equation in case.condition.atoms(sympy.Eq)}
        sides = (
            sorted(equation.args, key=sympy.default_sort_key)
            for equation in sorted(equations, key=str)
        )
        self.careful = Careful(code, {last: first for first, last in sides if last.is_Symbol})
        self.arguments = ", ".join(code.parameters.values())
        self.width = max(len(winners) for _, winners in self.answers)

    def functions(self) -> list[str]:
        places = {None: -1} | {label: k for k, label in enumerate(self.problem.spec.decisions)}
        rows = ([*winners, *[None] * (self.width - len(winners))] for _, winners in self.answers)
        choice = _refusal(self.problem, self.code, strict=True)
        points = [
            *comment("The ascending points where the winner changes."),
            f"row: int = which_case({self.arguments})",
        ]
        for k, ((boundaries, _), conditions) in enumerate(self.answers.items()):
            choice += [f"if {self.careful(condition)}: return {k}" for condition in conditions]
            exact = [line for point in boundaries for line in comment(str(point))]
            points += [
                f"if row == {k}:",
                *indented(exact + self.careful.stepwise(tuple(boundaries))),
            ]
        return [
            f"WINNERS = {[places[label] for row in rows for label in row]}",
            self.code.signature("which_case", "int", point=False),
            *indented([*choice, "return -1"]),
            self.code.signature("boundaries", "list[float]", point=False),
            *indented([*points, "return [nan]"]),
        ]

    def statements(self) -> list[str]:
        problem = self.problem
        inside = sympy.Or(*_supports(problem))
        blur = 0.0 if problem.classes[0].discrete else 1e-15
        body = [
            f"points = boundaries({self.arguments})",
            f"return winner_at(x, {blur}, points, len(points), WINNERS, {self.width} * row)",
        ]
        if blur and inside == (problem.x >= 0):  # a boundary next to 0 may underflow to it
            body.insert(0, f"if x == 0.0: return WINNERS[{self.width} * row]")
        return [
            *comment(
                "The densities are too close for doubles, or out of their range: the boundaries decide."
            ),
            f"row: int = which_case({self.arguments})",
            f"if row >= 0{'' if inside is S.true else f' and {self.code(inside)}'}:",
            *indented(body),
        ]

"""The rule of a ``Problem``."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import sympy
from sympy import Add, Expr, Function, S, Tuple

from .._documents.printers import as_latex
from .._documents.summary import has_digits, readable
from .._exact.forms import height, piecewise
from .._exact.nodes import Constant, Literal, Root
from .._exact.printing import latex_text
from .._exact.quantities import BASE_BITS, to_expr
from .._numerics import precision
from .._numerics.caching import cached_property
from .._solvers.line.rendering import closed_on_left, point_expr
from .._solvers.spec import REJECT
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem
from .doubles import Doubles
from .programs import by_densities, by_thresholds
from .rule import Definition, Rule, equation, largest

MAX_PARAMETERS = 3  # with three classes or more, further parameters multiply the cases past any use
MAX_TERMS = 10_000  # of the quadratic forms of normal classes, in a formula


def shortened(expr: Expr, digits: int) -> Expr:
    """Write as decimals the long fractions that fitted floats lead to."""
    long = {
        x: sympy.Float(x, digits)
        for x in expr.atoms(sympy.Rational)
        if max(abs(x.p), x.q) > 10**digits
    }
    long |= {x: x.evalf(digits) for x in expr.atoms(Literal) if height(x.value) > 10**digits}
    return expr.xreplace(long)


def _terms(law: Any) -> int:
    """Count the terms of the full quadratic forms in a class."""
    if hasattr(law, "covariance") and not law.free_symbols:
        return law.dimension**2 // 2 if (law.arrays[1] != 0).sum() > law.dimension else 0
    return sum(map(_terms, getattr(law, "components", ())))


class BayesRule(Rule):
    """Writes out what the problem has solved."""

    title = "The Bayes rule"

    def __init__(self, problem: Problem) -> None:
        self.problem, self.spec, self.parameters = problem, problem.spec, problem.parameters
        self.decisions, self.variables = problem.spec.decisions, problem.variables
        self.has_costs = self.spec.loss is not None or self.spec.reject is not None
        self.has_thresholds = len(self.variables) == 1 and not self.parameters
        self.too_general = len(problem.labels) > 2 and len(self.parameters) > MAX_PARAMETERS

    @cached_property
    def cases(self) -> Sequence[Any]:
        """The closed forms on the line, if they hold every boundary."""
        with suppress(NoClosedForm, Undecided):
            if len(self.variables) == 1 and not self.too_general and self.problem.proved:
                return self.problem.cases
        return ()

    def notes(self) -> list[str]:
        unsolved = len(self.variables) == 1 and self.parameters and not self.cases
        cause = "they have too many cases" if self.too_general else "they have no closed form"
        return super().notes() + [f"The boundaries are left out, as {cause}."] * bool(unsolved)

    def program(self, code: Doubles) -> list[str]:
        if self.has_thresholds:
            return by_thresholds(self.problem, code, self.opening(code))
        return by_densities(self.problem, code, self.opening(code), self.cases)

    def definitions(self) -> list[Definition]:
        problem, arguments = self.problem, (*self.variables, *self.parameters)
        if self.has_thresholds and self.cases:
            found = [Definition("classify", arguments, self._by_cells())]
        else:
            found = self._by_scores()
        if self.cases:
            places = {None: -1} | {label: k for k, label in enumerate(self.decisions)}
            points = [(Tuple(*case.boundaries), case.condition) for case in self.cases]
            winners = [
                (Tuple(*(places[w] for w in case.winners)), case.condition) for case in self.cases
            ]
            found += [
                Definition("boundaries", self.parameters, piecewise(points)),
                Definition("winners", self.parameters, piecewise(winners)),
                Definition("g_max", arguments, problem.g_max),
            ]
        for name, member in [("bayes_error", "error"), *[("risk", "risk")] * self.has_costs]:
            if (value := self._formula(member)) is not None:
                found.append(Definition(name, self.parameters, value))
        return found

    def _formula(self, member: str) -> Expr | None:
        """Return the error or the risk. In several dimensions, a long formula gives way to its decimal."""
        problem = self.problem
        with suppress(NoClosedForm, Undecided):
            if len(self.variables) == 1:
                return getattr(problem, member) if self.cases or not self.parameters else None
            if self.parameters:
                return getattr(problem, member)
            if has_digits(problem):
                value = getattr(problem, member) if problem.solution.has_short_formula else None
                if value is not None and not value.atoms(Constant) and readable(value):
                    return value
                return problem.error_value(12) if member == "error" else problem.risk.evalf(12)
        return None

    def _cells(self) -> list[tuple[int | None, Any]]:
        """Return the owner of each cell of the line, and the relation that ends it."""
        partition, x = self.problem.solution.partition, self.problem.x
        with precision(BASE_BITS):
            ends = zip(partition.edges[1:], closed_on_left(partition))
            tests = [
                (sympy.Le if left else sympy.Lt)(x, point_expr(end), evaluate=False)
                for end, left in ends
            ]
        return list(zip(partition.owners, [*tests, S.true]))

    def _off_grid(self) -> Any:
        law = self.problem.classes[0]
        counted = law.discrete_axes if len(self.variables) > 1 else range(law.discrete)
        xs = (self.variables[k] for k in counted)
        return sympy.Or(*(sympy.Ne(x, sympy.floor(x, evaluate=False), evaluate=False) for x in xs))

    def _by_cells(self) -> Expr:
        cells = [(None, self._off_grid()), *self._cells()]
        return piecewise(
            (-1 if owner is None else owner, test) for owner, test in cells if test is not S.false
        )

    def _discriminants(self, digits: int) -> Iterator[Expr]:
        """Yield log(q f) for each class. On its flat, a singular class outweighs all wider ones."""
        laws, point = self.problem.classes, self.variables
        if sum(map(_terms, laws)) > MAX_TERMS:
            raise InvalidInput(
                f"these formulas would have over {MAX_TERMS:,} terms; export to Python, C, Octave or R"
            )
        # A fitted problem would first round each of its numbers, which is slow if they are many.
        source = self.problem if len(point) <= 8 else Problem.from_spec(self.spec)
        ranks = list(map(self.spec.rank, laws))
        for label, law, rank in zip(self.problem.labels, laws, ranks):
            log = source.discriminant(label)
            rivals = zip(laws, ranks, self.problem.priors)
            inside = sympy.And(
                *(~other.support(*point) for other, r, q in rivals if r < rank and q != 0)
            )
            inside &= law.support(*point) if rank < len(point) else S.true
            log = (
                log if inside is S.true else piecewise([(log, inside), (S.NegativeInfinity, True)])
            )
            yield shortened(log, digits) if len(point) > 1 else log

    def _risks(self, weights: Sequence[Expr]) -> list[Expr]:
        return [
            Add(*(to_expr(self.spec.cost(i, j)) * weight for i, weight in enumerate(weights)))
            for j in range(len(self.decisions))
        ]

    def _by_scores(self) -> list[Definition]:
        arguments = (*self.variables, *self.parameters)
        logs = [
            Definition(f"log_g{k}", arguments, log) for k, log in enumerate(self._discriminants(17))
        ]
        calls = [Function(each.name)(*arguments) for each in logs]
        bounded = all(each.value.has(S.NegativeInfinity) for each in logs)
        nowhere = self._off_grid() | (
            bounded and sympy.Eq(largest(calls), S.NegativeInfinity, evaluate=False)
        )
        if not self.has_costs:
            return [*logs, self.choice(calls, nowhere)]
        risks = self._risks([sympy.exp(each - largest(calls)) for each in calls])
        return logs + self.contest([-risk for risk in risks], nowhere)

    def equations(self) -> list[str]:
        lines = [line for case in self.cases for line in self._case(case)]
        lines = lines or [*self._discriminant_lines(), *self._decision_lines()]
        if not self.cases and (error := self._formula("error")) is not None:
            lines += equation("P_e", error, r"\approx" if error.is_Float else "=")
        if self.has_thresholds and self.cases:
            lines.append(rf"&\approx {as_latex(self.problem.error_value(10))}")
        return lines

    def _case(self, case: Any) -> Iterator[str]:
        x, names = as_latex(self.problem.x), list(map(as_latex, case.names))
        if case.condition is not S.true:
            first, *others = map(
                as_latex, sorted(sympy.And.make_args(case.condition), key=sympy.count_ops)
            )
            yield rf"\rule{{0pt}}{{5ex}}\textbf{{If}} &\quad {first}"
            yield from (rf"\text{{and}} &\quad {test}" for test in others)
        for name, point in zip(names, case.boundaries):
            if point.has(Root, sympy.CRootOf):
                yield rf"{name} &\approx {as_latex(point.evalf(10))}"
            else:
                yield from equation(name, point)
        below = r"\le" if self.problem.classes[0].discrete else "<"
        for k, label in enumerate(case.winners):
            low, high = (
                (f"{names[k - 1]} {below} " if k else ""),
                (f" < {names[k]}" if names[k:] else ""),
            )
            where = rf"\text{{ if }} {low}{x}{high}" if names else r"\text{ everywhere}"
            yield rf"\text{{decide}} &\quad {label_of(label)} {where}"
        forms = case.error, case.named_error
        yield from equation("P_e", min(forms, key=lambda form: len(as_latex(form))))

    def _discriminant_lines(self) -> list[str]:
        pairs = zip(map(label_of, self.problem.labels), self._discriminants(6))
        return [line for label, log in pairs for line in equation(rf"\ln g_{{{label}}}", log)]

    def _decision_lines(self) -> list[str]:
        if not self.has_costs:
            return [r"\text{decision} &= \operatorname*{arg\,max}_i g_i"]
        labels, lines = list(map(label_of, self.problem.labels)), []
        for decision, choice in enumerate(self.decisions):
            costs = ((to_expr(self.spec.cost(i, decision)), name) for i, name in enumerate(labels))
            terms = [rf"{factor_of(cost)}g_{{{name}}}" for cost, name in costs if cost != 0]
            lines.append(f"R_{{{label_of(choice)}}} &= {' + '.join(terms) or 0}")
        return [*lines, r"\text{decision} &= \operatorname*{arg\,min}_j R_j"]


def factor_of(cost: Expr) -> str:
    bare = cost.is_Atom and not cost.is_negative
    return "" if cost == 1 else f"{as_latex(cost)} " if bare else rf"\left({as_latex(cost)}\right) "


def label_of(label: Hashable) -> str:
    return latex_text("no class" if label is None else "reject" if label is REJECT else label)

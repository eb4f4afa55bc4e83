"""The rule of a ``Problem``: by its densities, by its cases on the line, or by its thresholds."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

import sympy
from sympy import Add, Expr, S, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from .._documents import readable
from .._documents.printers import as_latex
from .._documents.summary import has_short_formula
from .._exact.constants import Constant, Root
from .._exact.forms import piecewise
from .._exact.quantities import BASE_BITS, accurate_ball
from .._numerics import bits_for, precision, to_float
from .._numerics.caching import cached_property
from .._numerics.status import Status
from .._solvers.line.rendering import closed_on_left, names_for, point_expr
from .._solvers.line.solution import ERROR, RISK, Case, LineSolution
from .._solvers.statistic import reduction_of
from ..errors import NoClosedForm, Undecided
from ..problem import Problem
from .class_formulas import DOUBLE_DIGITS, LATEX_DIGITS, ClassFormulas
from .kernel_formulas import KernelFormulas
from .names import quoted
from .printer import CodePrinter
from .programs import by_cases, by_densities, by_thresholds, costs_by_decision, decision_indices
from .scores import (
    Definition,
    Maximum,
    ScoreRule,
    broken_equation,
    equation,
    factor_of,
    label_of,
    position_of,
)
from .square_formulas import SquareFormulas
from .syntax import Program

MAX_PARAMETERS = 3  # with three classes or more, further parameters multiply the cases past any use
MAX_EXACT_BOUNDARIES = 40  # with more, the error's formula would fill pages, as would their LaTeX
MAX_INTEGRATED_CLASSES = 3  # beyond the plane, the error of more is a slow multiple integral
ERROR_DIGITS = 12  # of an error without a short formula; doubles give these quickly
LONG_ERROR_DIGITS = 30  # of an error on the line with too many terms to write out
SHOWN_DIGITS = 10  # of a boundary or an error, in LaTeX

Answer = tuple[Sequence[Expr], Sequence[Hashable], Boolean]  # boundaries, winners and their case
Meanings = Sequence[tuple[Expr, Expr]]  # what each variable of a sufficient statistic stands for


def rule_of_problem(problem: Problem) -> ScoreRule:
    """Return the rule of a problem. One in whole vectors is written in its sufficient statistic."""
    meanings: Meanings = ()
    if problem.spec.is_vector_form:
        problem, meanings = _reduced(problem)
    solution = problem.solution
    if isinstance(solution, LineSolution):
        return ThresholdRule(problem, meanings, solution)
    return DensityRule(problem, meanings) if solution.line is None else CaseRule(problem, meanings)


def _reduced(problem: Problem) -> tuple[Problem, Meanings]:
    reduction = reduction_of(problem.spec)
    if reduction is None:
        raise NoClosedForm(
            "export needs a number of coordinates, or a sufficient statistic; give the size "
            "and the matrices values with Problem.subs"
        )
    reduced = Problem.from_spec(reduction.spec)
    definitions = [equality.args for equality in reduction.statistic.definitions]
    return reduced, [*zip(reduced.variables, reduction.formulas), *definitions]


class DensityRule(ScoreRule):
    """Compares the weighted densities, as any problem can."""

    title = "The Bayes rule"
    # The digits to which a long fraction is cut, in definitions and in LaTeX; None keeps it exact.
    digits: int | None = DOUBLE_DIGITS
    latex_digits: int | None = LATEX_DIGITS

    def __init__(self, problem: Problem, meanings: Meanings) -> None:
        super().__init__(problem.spec.decisions, problem.variables, ())
        self.problem, self.spec, self.parameters = problem, problem.spec, problem.parameters
        self.meanings = meanings

    @cached_property
    def formulas(self) -> ClassFormulas:
        """How the classes are written, where the language keeps formulas."""
        shorter = KernelFormulas.attempt(self.problem) or SquareFormulas.attempt(self.problem)
        return shorter or ClassFormulas(self.problem)

    def notes(self) -> list[str]:
        notes = super().notes()
        notes += [f"It assumes {quoted(relation)}." for relation in self.problem.assumptions]
        if self.meanings:
            notes.append("It takes the sufficient statistic, where")
        return notes + [f"  {quoted(name)} = {quoted(formula)}" for name, formula in self.meanings]

    def program(self, code: CodePrinter) -> Program:
        return by_densities(self.problem, code)

    def definitions(self) -> list[Definition]:
        found = self._rule_definitions()
        measures = {"bayes_error": self._measure(of_risk=False)}
        if not self.spec.costs.is_plain:
            measures["risk"] = self._measure(of_risk=True)
        for name, value in measures.items():
            if value is not None:
                found.append(Definition(name, self.parameters, value))
        return self.formulas.with_parts(found)

    def equations(self) -> list[str]:
        lines = [f"{as_latex(name)} &= {as_latex(formula)}" for name, formula in self.meanings]
        lines += [
            rf"\text{{Assume}} &\quad {as_latex(given)}" for given in self.problem.assumptions
        ]
        return lines + self._rule_lines()

    def _formula(self, of_risk: bool) -> Expr | None:
        """Return the formula of the error or the risk, if there is one."""
        with suppress(NoClosedForm, Undecided):
            return self.problem.risk if of_risk else self.problem.error
        return None

    def _measure(self, of_risk: bool) -> Expr | None:
        """Return the error or the risk, if it is quick. A long formula gives way to its decimal."""
        problem = self.problem
        if self.parameters:
            return self._formula(of_risk)
        with suppress(NoClosedForm, Undecided):
            if not problem.solution.is_quick or self._has_few_digits:
                return None
            if has_short_formula(self.spec, problem.solution):
                value = self._formula(of_risk)
                if value is not None and not value.atoms(Constant) and readable(value):
                    return value
            return (
                problem.risk.evalf(ERROR_DIGITS) if of_risk else problem.error_value(ERROR_DIGITS)
            )
        return None

    @property
    def _has_few_digits(self) -> bool:
        """Whether the error would take seconds, and then seldom reach ``ERROR_DIGITS``."""
        is_large = self.spec.dimension > 2 and len(self.spec.labels) > MAX_INTEGRATED_CLASSES
        return is_large and self.problem.status is not Status.PROVED

    def _off_grid(self) -> Boolean:
        counts = (self.variables[k] for k in self.problem.classes[0].discrete_axes)
        tests = (sympy.Ne(x, sympy.floor(x, evaluate=False), evaluate=False) for x in counts)
        return sympy.Or(*tests)

    def _rule_definitions(self) -> list[Definition]:
        """Return the definitions up to ``classify``, and any that describe its regions."""
        found: list[Definition] = []
        logs = list(self.formulas.discriminants(self.digits))
        calls = [self.define(f"log_g{k}", log, found) for k, log in enumerate(logs)]
        top = self.define("log_g_max", Maximum(*calls), found)
        nowhere = self._off_grid()
        if all(log.has(S.NegativeInfinity) for log in logs):
            nowhere |= sympy.Eq(top, S.NegativeInfinity, evaluate=False)
        if self.spec.costs.is_plain:
            self.define("classify", position_of(top, calls, nowhere), found)
            return found
        weights = [sympy.exp(call - top) for call in calls]
        risks = [
            Add(*(cost * weight for cost, weight in zip(costs, weights)))
            for costs in costs_by_decision(self.problem)
        ]
        return found + self.scored([-risk for risk in risks], nowhere)

    def _rule_lines(self) -> list[str]:
        lines = self.formulas.lines(self.latex_digits) + self._decision_lines()
        error = self._measure(of_risk=False)
        if error is not None:
            lines += equation("P_e", error, r"\approx" if error.is_Float else "=")
        return lines

    def _decision_lines(self) -> list[str]:
        if self.spec.costs.is_plain:
            return [r"\text{decision} &= \operatorname*{arg\,max}_i g_i"]
        labels, lines = list(map(label_of, self.problem.labels)), []
        for decision, costs in zip(self.decisions, costs_by_decision(self.problem)):
            terms = [rf"{factor_of(c)}g_{{{name}}}" for c, name in zip(costs, labels) if c != 0]
            lines.append(f"R_{{{label_of(decision)}}} &= {' + '.join(terms) or 0}")
        return [*lines, r"\text{decision} &= \operatorname*{arg\,min}_j R_j"]


class CaseRule(DensityRule):
    """On the line, the boundaries and winners of each case, if they all have closed forms."""

    digits = latex_digits = None

    @property
    def is_too_general(self) -> bool:
        """Whether the cases would be too many to be worth finding."""
        return len(self.problem.labels) > 2 and len(self.parameters) > MAX_PARAMETERS

    @cached_property
    def cases(self) -> Sequence[Case]:
        """The closed forms, if they hold every boundary."""
        with suppress(NoClosedForm, Undecided):
            if not self.is_too_general and self.problem.proved:
                return self.problem.cases
        return ()

    def notes(self) -> list[str]:
        if not self.parameters or self.cases:
            return super().notes()
        cause = "too many cases" if self.is_too_general else "no closed form"
        return [*super().notes(), f"The boundaries are left out, as they have {cause}."]

    def program(self, code: CodePrinter) -> Program:
        return by_cases(self.problem, code, self.cases)

    def _measure(self, of_risk: bool) -> Expr | None:
        return self._formula(of_risk) if self.cases or not self.parameters else None

    def _answers(self) -> list[Answer]:
        return [(case.boundaries, case.winners, case.condition) for case in self.cases]

    def _classify_definitions(self) -> list[Definition]:
        return super()._rule_definitions()

    def _rule_definitions(self) -> list[Definition]:
        answers = self._answers()
        if not answers:
            return super()._rule_definitions()
        indices = decision_indices(self.problem)
        points = [(Tuple(*boundaries), condition) for boundaries, _, condition in answers]
        winners = [
            (Tuple(*map(indices.get, labels)), condition) for _, labels, condition in answers
        ]
        return [
            *self._classify_definitions(),
            Definition("boundaries", self.parameters, piecewise(points)),
            Definition("winners", self.parameters, piecewise(winners)),
            Definition("g_max", (*self.variables, *self.parameters), self.problem.g_max),
        ]

    def _rule_lines(self) -> list[str]:
        return [line for case in self.cases for line in self._case(case)] or super()._rule_lines()

    def _case(self, case: Case) -> Iterator[str]:
        if case.condition is not S.true:
            first, *others = sorted(sympy.And.make_args(case.condition), key=sympy.count_ops)
            yield rf"\rule{{0pt}}{{5ex}}\textbf{{If}} &\quad {as_latex(first)}"
            yield from (rf"\text{{and}} &\quad {as_latex(test)}" for test in others)
        yield from self._regions(case.names, case.boundaries, case.winners)
        forms = as_latex(case.error), as_latex(case.named_error)
        yield from broken_equation("P_e", min(forms, key=len), "=")

    def _regions(
        self, symbols: Sequence[Symbol], points: Sequence[Expr], winners: Sequence[Hashable]
    ) -> Iterator[str]:
        x, names = as_latex(self.problem.x), list(map(as_latex, symbols))
        for name, point in zip(names, points):
            if point.is_Float or point.has(Root, sympy.CRootOf):
                yield rf"{name} &\approx {as_latex(point.evalf(SHOWN_DIGITS))}"
            else:
                yield from equation(name, point)
        below = r"\le" if self.problem.classes[0].discrete else "<"
        lower_ends = ["", *(f"{name} {below} " for name in names)]
        upper_ends = [*(f" < {name}" for name in names), ""]
        for label, low, high in zip(winners, lower_ends, upper_ends):
            where = rf"\text{{ if }} {low}{x}{high}" if names else r"\text{ everywhere}"
            yield rf"\text{{decide}} &\quad {label_of(label)} {where}"


class ThresholdRule(CaseRule):
    """Numbers on the line: the one case has thresholds, and those decide."""

    def __init__(self, problem: Problem, meanings: Meanings, solution: LineSolution) -> None:
        super().__init__(problem, meanings)
        self.solution = solution

    def program(self, code: CodePrinter) -> Program:
        return by_thresholds(self.problem, self.solution, code)

    @property
    def _has_many_boundaries(self) -> bool:
        return len(self.solution.partition.boundaries) > MAX_EXACT_BOUNDARIES

    def _measure(self, of_risk: bool) -> Expr | None:
        if not self._has_many_boundaries:
            return super()._measure(of_risk)
        with suppress(Undecided):
            bits = bits_for(LONG_ERROR_DIGITS)
            return to_float(self.solution.enclose(RISK if of_risk else ERROR, bits), bits)
        return None

    def _answers(self) -> list[Answer]:
        """Unlike ``cases``, this does not write the error out."""
        with suppress(NoClosedForm, Undecided):
            if self.problem.proved:
                return [(self.solution.boundaries, self.solution.winners, S.true)]
        return []

    def _classify_definitions(self) -> list[Definition]:
        x, partition = self.problem.x, self.solution.partition
        with precision(BASE_BITS):
            tests = [
                (sympy.Le if is_closed else sympy.Lt)(x, point_expr(end), evaluate=False)
                for end, is_closed in zip(partition.edges[1:], closed_on_left(partition))
            ]
        cells = [(None, self._off_grid()), *zip(partition.decision_indices, [*tests, S.true])]
        branches = [(-1 if k is None else k, test) for k, test in cells if test is not S.false]
        return [Definition("classify", self.variables, piecewise(branches))]

    def _rule_lines(self) -> list[str]:
        if not self.solution.proved:
            return super()._rule_lines()
        error = rf"&\approx {as_latex(self.problem.error_value(SHOWN_DIGITS))}"
        if not self._has_many_boundaries:
            return [*super()._rule_lines(), error]
        points = self.solution.partition.boundaries
        bits = bits_for(SHOWN_DIGITS + 1)
        decimals = [to_float(accurate_ball(point, bits), bits) for point in points]
        names = list(names_for(points, self.problem.x).values())
        return [*self._regions(names, decimals, self.solution.winners), f"P_e {error}"]

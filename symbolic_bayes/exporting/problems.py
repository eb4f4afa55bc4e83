"""The rule of a ``Problem``."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

import sympy
from sympy import Add, Basic, Expr, Function, S, Tuple
from sympy.logic.boolalg import Boolean

from .._documents import readable
from .._documents.printers import as_latex
from .._documents.summary import has_short_formula
from .._exact.forms import height, piecewise
from .._exact.nodes import Constant, Literal, Root
from .._exact.printing import latex_text
from .._exact.quantities import BASE_BITS, to_expr
from .._numerics import precision
from .._numerics.caching import cached_property
from .._solvers.equations import discriminant
from .._solvers.line.partition import Partition
from .._solvers.line.rendering import closed_on_left, point_expr
from .._solvers.line.solution import Case, LineSolution
from .._solvers.spec import REJECT
from .._solvers.statistic import Reduction
from ..distributions.distribution import Distribution
from ..distributions.independent import Independent
from ..distributions.mixtures import Mixture
from ..distributions.multivariate.elliptical import Elliptical
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem
from .names import quoted
from .printer import CodePrinter
from .programs import by_cases, by_densities, by_thresholds, decision_indices
from .scores import Definition, Maximum, ScoreRule, equation
from .syntax import Program

MAX_PARAMETERS = 3  # with three classes or more, further parameters multiply the cases past any use
MAX_TERMS = 10_000  # of the quadratic forms of the classes, in a formula
DOUBLE_DIGITS, LATEX_DIGITS = 17, 6  # of a long fraction
ERROR_DIGITS = 12  # of an error without a short formula; doubles give these quickly


def with_decimals(formula: Basic, digits: int) -> Basic:
    """Write as decimals the long fractions that fitted floats lead to.

    Digits before the point come on top, as a large offset would otherwise swallow the differences.
    """

    def decimal(number: sympy.Rational) -> Expr:
        return sympy.Float(number, digits + len(str(abs(number.p) // number.q)) - 1)

    long = {
        x: decimal(x) for x in formula.atoms(sympy.Rational) if x.q > 1 and height(x) > 10**digits
    }
    long |= {x: decimal(x.value) for x in formula.atoms(Literal) if height(x.value) > 10**digits}
    return formula.xreplace(long)


def _quadratic_terms(law: Distribution) -> int:
    """Count the terms of the dense quadratic forms in a class."""
    if isinstance(law, Mixture | Independent):
        return sum(map(_quadratic_terms, law.components))
    if isinstance(law, Elliptical) and not law.free_symbols:
        is_dense = (law.arrays[1] != 0).sum() > law.dimension
        return law.dimension**2 // 2 if is_dense else 0
    return 0


class BayesRule(ScoreRule):
    """Writes out what the problem has solved."""

    title = "The Bayes rule"

    def __init__(self, problem: Problem) -> None:
        self.problem, self.spec, self.parameters = problem, problem.spec, problem.parameters
        self.decisions, self.variables = problem.spec.decisions, problem.variables
        self.is_on_line = self.spec.dimension == 1
        self.is_too_general = len(problem.labels) > 2 and len(self.parameters) > MAX_PARAMETERS

    @cached_property
    def cases(self) -> Sequence[Case]:
        """The closed forms on the line, if they hold every boundary."""
        with suppress(NoClosedForm, Undecided):
            if self.is_on_line and not self.is_too_general and self.problem.proved:
                return self.problem.cases
        return ()

    def notes(self) -> list[str]:
        notes = super().notes()
        notes += [f"It assumes {quoted(relation)}." for relation in self.problem.assumptions]
        if self.is_on_line and self.parameters and not self.cases:
            cause = "too many cases" if self.is_too_general else "no closed form"
            notes.append(f"The boundaries are left out, as they have {cause}.")
        return notes

    def program(self, code: CodePrinter) -> Program:
        solution = self.problem.solution
        if isinstance(solution, LineSolution):
            return by_thresholds(self.problem, solution, code)
        if self.is_on_line:
            return by_cases(self.problem, code, self.cases)
        return by_densities(self.problem, code)

    def definitions(self) -> list[Definition]:
        arguments = (*self.variables, *self.parameters)
        solution = self.problem.solution
        if isinstance(solution, LineSolution) and self.cases:
            found = [Definition("classify", arguments, self._by_cells(solution.partition))]
        else:
            found = self._by_scores()
        if self.cases:
            indices = decision_indices(self.problem)
            points = [(Tuple(*case.boundaries), case.condition) for case in self.cases]
            winners = [(Tuple(*map(indices.get, c.winners)), c.condition) for c in self.cases]
            found += [
                Definition("boundaries", self.parameters, piecewise(points)),
                Definition("winners", self.parameters, piecewise(winners)),
                Definition("g_max", arguments, self.problem.g_max),
            ]
        measures = {"bayes_error": self._measure(of_risk=False)}
        if not self.spec.costs.is_plain:
            measures["risk"] = self._measure(of_risk=True)
        known = {name: value for name, value in measures.items() if value is not None}
        return found + [Definition(name, self.parameters, value) for name, value in known.items()]

    def _measure(self, of_risk: bool) -> Expr | None:
        """Return the error or the risk. In space, a long formula gives way to its decimal."""
        problem = self.problem

        def formula() -> Expr:
            return problem.risk if of_risk else problem.error

        with suppress(NoClosedForm, Undecided):
            if self.parameters:
                return None if self.is_on_line and not self.cases else formula()
            if self.is_on_line:
                return formula()
            if problem.solution.is_quick:
                if has_short_formula(self.spec, problem.solution):
                    value = formula()
                    if not value.atoms(Constant) and readable(value):
                        return value
                return (
                    formula().evalf(ERROR_DIGITS) if of_risk else problem.error_value(ERROR_DIGITS)
                )
        return None

    def _off_grid(self) -> Boolean:
        counts = (self.variables[k] for k in self.problem.classes[0].discrete_axes)
        tests = (sympy.Ne(x, sympy.floor(x, evaluate=False), evaluate=False) for x in counts)
        return sympy.Or(*tests)

    def _by_cells(self, partition: Partition) -> Expr:
        x = self.problem.x
        with precision(BASE_BITS):
            tests = [
                (sympy.Le if is_closed else sympy.Lt)(x, point_expr(end), evaluate=False)
                for end, is_closed in zip(partition.edges[1:], closed_on_left(partition))
            ]
        cells = [(None, self._off_grid()), *zip(partition.decision_indices, [*tests, S.true])]
        return piecewise(
            (-1 if owner is None else owner, test) for owner, test in cells if test is not S.false
        )

    def _discriminants(self, digits: int) -> Iterator[Expr]:
        """Yield log(q f) for each class. On its subspace, a singular class outweighs wider ones."""
        laws, point = self.problem.classes, self.variables
        if sum(map(_quadratic_terms, laws)) > MAX_TERMS:
            raise InvalidInput(
                f"these formulas would have over {MAX_TERMS:,} terms; export to Python, C, Octave "
                "or R"
            )
        for label, law in zip(self.problem.labels, laws):
            pairs = zip(laws, self.problem.priors)
            thinner = [other for other, prior in pairs if other.rank < law.rank and prior != 0]
            elsewhere = (~other.affine_support(*point) for other in thinner)
            inside = sympy.And(law.affine_support(*point), *elsewhere)
            log = discriminant(self.spec, label)
            if inside is not S.true:
                log = piecewise([(log, inside), (S.NegativeInfinity, True)])
            yield log if self.is_on_line else with_decimals(log, digits)

    def _costs_by_decision(self) -> list[list[Expr]]:
        count = len(self.problem.labels)
        rows = [self.spec.costs.row(truth, count) for truth in range(count)]
        return [list(map(to_expr, column)) for column in zip(*rows)]

    def _by_scores(self) -> list[Definition]:
        arguments = (*self.variables, *self.parameters)
        logs = list(self._discriminants(DOUBLE_DIGITS))
        found = [Definition(f"log_g{k}", arguments, log) for k, log in enumerate(logs)]
        calls = [Function(each.name)(*arguments) for each in found]
        nowhere = self._off_grid()
        if all(log.has(S.NegativeInfinity) for log in logs):
            nowhere |= sympy.Eq(Maximum(*calls), S.NegativeInfinity, evaluate=False)
        if self.spec.costs.is_plain:
            return [*found, self.argmax(calls, nowhere)]
        weights = [sympy.exp(call - Maximum(*calls)) for call in calls]
        risks = [
            Add(*(cost * weight for cost, weight in zip(costs, weights)))
            for costs in self._costs_by_decision()
        ]
        return found + self.scored([-risk for risk in risks], nowhere)

    def equations(self) -> list[str]:
        lines = [rf"\text{{Assume}} &\quad {as_latex(given)}" for given in self.problem.assumptions]
        if self.cases:
            lines += [line for case in self.cases for line in self._case(case)]
            if not self.parameters:
                lines.append(rf"&\approx {as_latex(self.problem.error_value(10))}")
            return lines
        lines += [*self._discriminant_lines(), *self._decision_lines()]
        error = self._measure(of_risk=False)
        if error is not None:
            lines += equation("P_e", error, r"\approx" if error.is_Float else "=")
        return lines

    def _case(self, case: Case) -> Iterator[str]:
        x, names = as_latex(self.problem.x), list(map(as_latex, case.names))
        if case.condition is not S.true:
            first, *others = sorted(sympy.And.make_args(case.condition), key=sympy.count_ops)
            yield rf"\rule{{0pt}}{{5ex}}\textbf{{If}} &\quad {as_latex(first)}"
            yield from (rf"\text{{and}} &\quad {as_latex(test)}" for test in others)
        for name, point in zip(names, case.boundaries):
            if point.has(Root, sympy.CRootOf):
                yield rf"{name} &\approx {as_latex(point.evalf(10))}"
            else:
                yield from equation(name, point)
        below = r"\le" if self.problem.classes[0].discrete else "<"
        lower_ends = ["", *(f"{name} {below} " for name in names)]
        upper_ends = [*(f" < {name}" for name in names), ""]
        for label, low, high in zip(case.winners, lower_ends, upper_ends):
            where = rf"\text{{ if }} {low}{x}{high}" if names else r"\text{ everywhere}"
            yield rf"\text{{decide}} &\quad {label_of(label)} {where}"
        forms = case.error, case.named_error
        yield from equation("P_e", min(forms, key=lambda form: len(as_latex(form))))

    def _discriminant_lines(self) -> list[str]:
        pairs = zip(map(label_of, self.problem.labels), self._discriminants(LATEX_DIGITS))
        return [line for label, log in pairs for line in equation(rf"\ln g_{{{label}}}", log)]

    def _decision_lines(self) -> list[str]:
        if self.spec.costs.is_plain:
            return [r"\text{decision} &= \operatorname*{arg\,max}_i g_i"]
        labels, lines = list(map(label_of, self.problem.labels)), []
        for decision, costs in zip(self.decisions, self._costs_by_decision()):
            terms = [rf"{factor_of(c)}g_{{{name}}}" for c, name in zip(costs, labels) if c != 0]
            lines.append(f"R_{{{label_of(decision)}}} &= {' + '.join(terms) or 0}")
        return [*lines, r"\text{decision} &= \operatorname*{arg\,min}_j R_j"]


class StatisticRule(BayesRule):
    """The rule of a problem in whole vectors, as a function of its sufficient statistic."""

    def __init__(self, reduction: Reduction) -> None:
        super().__init__(Problem.from_spec(reduction.spec))
        statistic = reduction.statistic
        formulas = (
            statistic.formula if isinstance(statistic.formula, Tuple) else [statistic.formula]
        )
        self.meanings = [*zip(self.variables, formulas), *(eq.args for eq in statistic.definitions)]

    def notes(self) -> list[str]:
        meanings = [f"  {quoted(name)} = {quoted(formula)}" for name, formula in self.meanings]
        return [*super().notes(), "It takes the sufficient statistic, where", *meanings]

    def equations(self) -> list[str]:
        lines = [f"{as_latex(name)} &= {as_latex(formula)}" for name, formula in self.meanings]
        return lines + super().equations()


def factor_of(cost: Expr) -> str:
    """Return a coefficient in LaTeX, ready to stand before a symbol."""
    if cost == 1:
        return ""
    is_bare = cost.is_Atom and not cost.is_negative
    return f"{as_latex(cost)} " if is_bare else rf"\left({as_latex(cost)}\right) "


def label_of(label: Hashable) -> str:
    """Return a decision in LaTeX."""
    if label is None:
        return latex_text("no class")
    return latex_text("reject" if label is REJECT else label)

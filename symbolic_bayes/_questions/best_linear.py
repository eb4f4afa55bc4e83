"""The cut-off or hyperplane of least risk between two classes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Dummy, Expr, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from .._exact import matrices
from .._exact.cases.splitting import CaseSymbols
from .._exact.quantities import INFINITY, ONE, Value, less, no_closed_form, sign, total
from .._solvers.line.partition import Partition
from .._solvers.line.rendering import point_expr
from .._solvers.space.events.event import QuadraticFunction
from .._solvers.space.events.probability import projected
from .._solvers.space.reduction import as_elliptical, have_proportional_shapes
from .._solvers.spec import ProblemSpec
from .._solvers.statistic import Reduction, reduction_of
from ..distributions.multivariate.elliptical import Elliptical
from ..distributions.multivariate.normal import MultivariateNormal, all_regular
from ..errors import InvalidInput, Undecided
from .evaluation import Evaluation
from .rules import GivenRule, certain, tabulated
from .tally import Tally


def best_linear(spec: ProblemSpec) -> Evaluation:
    """Return the record of the best linear rule. It never rejects."""
    if len(spec.labels) != 2:
        raise InvalidInput(
            f"best_linear is for two classes, not {len(spec.labels)}; make a Problem of the pair"
        )
    if spec.is_vector_form:
        raise InvalidInput("best_linear needs the coordinates; use that of the reduced problem")
    found = Evaluation(spec, BestLinear())
    found.error  # noqa: B018 (any refusal comes now)
    return found


class BestLinear:
    """The best linear rule, found anew in each case of the symbols."""

    def symbols(self, spec: ProblemSpec) -> set[Symbol]:
        return set()

    def within(self, spec: ProblemSpec, scope: CaseSymbols | None) -> GivenRule:
        spec = spec.with_costs(replace(spec.costs, reject=None))
        if spec.is_on_line:
            return _rule_of(_best_cut(spec, spec.variables[0]))
        pair = _elliptical_pair(spec)
        if pair and have_proportional_shapes(*pair):
            return _rule_of(_along_fisher_direction(spec, *pair))
        reduction = reduction_of(spec)
        if reduction and _is_linear(reduction, spec) and (reduction.spec.is_on_line or not pair):
            return _carried_back(self.within(reduction.spec, scope), reduction, spec)
        if pair and all_regular(pair):
            return _between_normals(spec, pair)
        if any(law.is_singular for law in spec.classes):
            raise InvalidInput(
                "a class has a singular covariance; take the marginal of the free coordinates"
            )
        raise InvalidInput(
            "the risk of a hyperplane between these classes may have many local minima, so the "
            "least is known only for normal classes, Student classes of one shape, and classes "
            "that differ along one direction; train a linear model on a sample, and evaluate it"
        )


def _rule_of(condition: Boolean) -> GivenRule:
    return GivenRule(certain([0, 1]), [~condition, condition])


def _elliptical_pair(spec: ProblemSpec) -> list[Elliptical]:
    """Return the classes if they are of one elliptical family, and not singular; else none."""
    first, second = map(as_elliptical, spec.classes)
    if first is None or second is None or not first.shares_generator(second):
        return []
    return [] if first.is_singular or second.is_singular else [first, second]


def _is_linear(reduction: Reduction, spec: ProblemSpec) -> bool:
    """Whether the statistic is of the first degree. Then no hyperplane does better than its own.

    It is either a sum whose likelihood ratio is monotone, so that a cut-off is the Bayes rule; or
    it leaves out independent noise, which could only make the cut-off random.
    """
    variables = set(spec.variables)
    terms = (term for formula in reduction.formulas for term in sympy.Add.make_args(formula))
    slopes = (term.diff(x) for term in terms for x in term.free_symbols & variables)
    return all(slope.free_symbols.isdisjoint(variables) for slope in slopes)


def _carried_back(rule: GivenRule, reduction: Reduction, spec: ProblemSpec) -> GivenRule:
    """Return a rule on the statistic as one on the observations. Its masses stay the same."""
    _, condition = rule.conditions
    if isinstance(condition, Relational):
        score = sympy.expand_mul(reduction.at_the_point(condition.lhs))
        constant, score = score.as_independent(*spec.variables, as_Add=True)
        condition = condition.func(score, condition.rhs - constant, evaluate=False)
    mass = Tally(reduction.spec, rule).mass
    return GivenRule(rule.outcomes, [~condition, condition], mass=mass)


def _between_normals(spec: ProblemSpec, classes: Sequence[MultivariateNormal]) -> GivenRule:
    from .anderson_bahadur import best_hyperplane  # it loads SciPy

    if spec.free_symbols:
        raise no_closed_form(spec.free_symbols, "the best hyperplane has no formula")
    stakes = [prior * regret for prior, regret in zip(spec.priors, spec.costs.regrets())]
    sides = [sign(stake) for stake in stakes]
    if sides[0] * sides[1] <= 0:  # one decision is the better under both classes
        return _rule_of(S(sides[1] > 0 or sides[0] < 0))
    condition, table = best_hyperplane(classes, ONE * stakes[1] / stakes[0], spec.variables)
    outcomes = certain([0, 1] if sides[0] > 0 else [1, 0])
    return GivenRule(outcomes, [~condition, condition], mass=tabulated(table))


def _along_fisher_direction(spec: ProblemSpec, first: Elliptical, second: Elliptical) -> Boolean:
    """The ratio of the deviations is the same in every direction, so take the one of widest gap."""
    gap = second.mean_values - first.mean_values
    slopes = matrices.identity(len(gap))[0]
    if not matrices.is_zero_vector(gap):
        slopes = matrices.all_simplified(first.solve(gap[:, None])[:, 0])
    classes = projected(first, slopes), projected(second, slopes)
    on_line = replace(spec, classes=classes, variables=(Dummy("t"),))
    return _best_cut(on_line, QuadraticFunction(slopes, 0).formula(spec.variables))


class _Cut(NamedTuple):
    """Decide ``above`` from ``point`` upwards, and the other class below it."""

    point: Value
    above: int


def _best_cut(spec: ProblemSpec, score: Expr) -> Boolean:
    """Return where the best cut-off names the second class.

    Moving a cut-off lowers the risk until it meets a Bayes boundary, or leaves the line.
    """
    partition = Partition(spec)
    cells = [
        (edge, k) for edge, k in zip(partition.edges, partition.decision_indices) if k is not None
    ]
    cuts = [
        _Cut(edge, winner) for (_, before), (edge, winner) in pairwise(cells) if winner != before
    ]

    def risk(cut: _Cut) -> Value:
        if cut.point == -INFINITY:
            return total([q * spec.cost(truth, cut.above) for truth, q in enumerate(spec.priors)])
        spans = {1 - cut.above: (-INFINITY, cut.point), cut.above: (cut.point, INFINITY)}
        terms = [
            prior * spec.cost(truth, decision) * partition.mass(truth, *span)
            for truth, prior in enumerate(spec.priors)
            for decision, span in spans.items()
            if spec.cost(truth, decision) != 0
        ]
        return total(terms)

    # To name one class everywhere can be best only if it wins at both ends, and is the safer guess.
    always, never = (_Cut(-INFINITY, winner) for winner in (cells[0][1], 1 - cells[0][1]))
    if not cuts or (cells[-1][1] == always.above and less(risk(always), risk(never))):
        cuts.append(always)
    best, *others = cuts
    risks = {cut: risk(cut) for cut in cuts if others}
    for cut in others:
        with suppress(Undecided):  # they tie, to thousands of digits
            best = cut if less(risks[cut], risks[best]) else best
    if best.point == -INFINITY:
        return S(best.above == 1)
    if partition.discrete:  # the boundary is the first value of the new winner
        relation = sympy.Ge if best.above else sympy.Lt
    else:
        relation = sympy.Gt if best.above else sympy.Lt
    return relation(score, point_expr(best.point), evaluate=False)

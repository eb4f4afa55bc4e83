"""The steps that open and close the derivation of any problem."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import Expr, Symbol

from .._documents import Block, Formula, Label, Table, abridged, listed, typed
from .._exact.quantities import to_expr
from .._solvers.cases import constraints_of
from ..distributions.density import Density
from ..distributions.family import Family
from ..distributions.mixtures import Mixture
from ..problem import Problem
from .lesson import Step
from .notation import Notation, brief, by_truth

MAX_COMPONENTS = 4


def statement(problem: Problem, goal: Any = None) -> Step:
    """Return the step that gives the classes, the priors and the costs. Another ``goal`` needs no priors."""
    names, count = Notation(problem.spec), len(problem.labels)
    priors = problem.priors

    def row(place: int) -> list[Any]:
        label = [] if names.numbered else [Label(problem.labels[place])]
        prior = [typed(priors[place])] * (goal is None)
        return [
            str(names.index(place)),
            *label,
            *prior,
            described(problem.classes[place], spelt=False),
        ]

    header: list[Any] = [Symbol("i"), *["class"] * (not names.numbered)]
    header += [*[["prior ", Symbol("q_i")]] * (goal is None), ["law ", Symbol("f_i")]]
    point = (
        problem.variables[0] if len(problem.variables) == 1 else sympy.Tuple(*problem.variables[:8])
    )
    seen = point if len(problem.variables) <= 8 else f"in {len(problem.variables)} dimensions"
    blocks: list[Block] = [["An observation ", seen, f" comes from one of {count} classes."]]
    blocks += [Table(header, abridged(count, row)), *_moments(problem, names)]
    blocks += [*getattr(problem, "notes", ()), *_costs(problem, names)]
    aim = (
        "least expected loss, its error and its risk"
        if names.has_costs
        else "least error, and that error"
    )
    scope = [", in terms of ", *listed(problem.parameters)] if problem.parameters else []
    if problem.parameters and len(problem.variables) == 1:
        limits = dict.fromkeys(constraints_of(problem.classes, problem.spec.priors))
        assumed = [[limit, " ≥ 0" if closed else " > 0"] for limit, closed in limits]
        blocks += [["Assume that ", *listed(assumed), "."]] * bool(assumed)
    return Step("The problem", [*blocks, goal or [f"Find the rule of {aim}", *scope, "."]])


def described(part: Any, spelt: bool = True) -> Any:
    """Return a cell that says what a class is."""
    if isinstance(part, Family):
        pairs = [[f"{name} = ", typed(value)] for name, value in zip(part.names, part.parameters)]
        return [f"{type(part).__name__}(", *listed(pairs, ", "), ")"]
    if isinstance(part, Mixture) and len(part.components) <= MAX_COMPONENTS:
        terms = [[typed(w), " × ", described(c)] for w, c in zip(part.weights, part.components)]
        return [piece for term in terms for piece in (" + ", term)][1:]
    if isinstance(part, Density):
        return [part.expr, *([] if part.support is None else [" on ", part.support])]
    if hasattr(part, "covariance"):
        if part.dimension > 8:
            return "multivariate normal"
        mean = sympy.Tuple(*map(typed, part.mean))
        return ["normal with mean ", mean, *([" and covariance ", _compact(part)] if spelt else [])]
    if hasattr(part, "discrete_axes") and len(getattr(part, "components", ())) in range(
        1, MAX_COMPONENTS + 1
    ):
        return ["independent: ", *listed(list(map(described, part.components)), ", ")]
    text = repr(part)
    return Label(text if len(text) <= 120 else f"{text[:116]} ...")


def _compact(law: Any) -> Any:
    matrix = law.covariance.applyfunc(lambda entry: brief(typed(entry)))
    return sympy.Function("diag")(*matrix.diagonal()) if matrix.is_diagonal() else matrix


def _covariance(name: str, law: Any) -> Formula:
    exact = all(brief(entry) == entry for entry in map(typed, law.covariance))
    return Formula(Symbol(name), "=" if exact else "≈", _compact(law))


def _moments(problem: Problem, names: Notation) -> Iterator[Block]:
    """Yield the covariances of normal classes, if there is room for them."""
    normal = [
        (place, law) for place, law in enumerate(problem.classes) if hasattr(law, "covariance")
    ]
    if not normal or len(problem.variables) > 8:
        return
    if len(normal) > 1 and all(normal[0][1].shares_covariance(law) for _, law in normal):
        yield from ("The covariance is shared.", _covariance("Sigma", normal[0][1]))
    elif len(normal) <= MAX_COMPONENTS:
        yield "These are the covariances."
        yield from (_covariance(f"Sigma_{names.index(place)}", law) for place, law in normal)


def _costs(problem: Problem, names: Notation) -> Iterator[Block]:
    spec, places = problem.spec, range(min(len(problem.labels), 8))
    if spec.costs.loss is not None:
        yield "Each decision has a cost, which depends on the true class."
        yield by_truth(
            list(map(names.decision, places)), (map(typed, row[:8]) for row in spec.costs.loss)
        )
    if spec.costs.reject is not None:
        wrong = "" if spec.costs.loss else ", where a wrong class costs 1"
        yield [
            "We may also reject, and name no class, at a cost of ",
            typed(spec.costs.reject),
            f"{wrong}.",
        ]


def risk_of(names: Notation, decision: int) -> list[Expr]:
    """Return the terms of a decision's expected cost at a point."""
    spec = names.spec
    return [
        to_expr(spec.cost(truth, decision)) * names.g(truth) for truth in range(len(spec.labels))
    ]


def costs_step(names: Notation) -> Iterator[Step]:
    """Yield the step that weighs the densities by the costs, if there are any."""
    if names.has_costs:
        few = range(len(names.spec.decisions)) if len(names.spec.labels) <= 6 else ()
        words = (
            "The expected cost of a decision at a point is proportional to the weighted densities, each "
            "times the cost of that decision for its class. The best decision has the least sum."
        )
        blocks = (Formula(names.function("r", names.index(j)), "=", risk_of(names, j)) for j in few)
        task = "Write the expected cost of each decision at a point in terms of the weighted densities."
        yield Step("Expected costs", [words, *blocks], task)

"""The derivation for repeated observations and for matrix symbols: by a sufficient statistic."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy
from sympy import MatrixSymbol

from .._documents import Block, Formula, Table, abridged, say
from .._documents.classes import described
from .._solvers.statistic import Reduction
from ..distributions.vectors.normal import NormalInMatrices
from ..errors import NoClosedForm, Undecided
from ..problem import Problem
from .lesson import Step
from .notation import ERROR, Notation, is_closed
from .products import inverted_blocks
from .space import discriminant_words, normal_discriminant

MAX_LISTED = 6  # observations whose boundary is written out


def vector_steps(
    problem: Problem, reduction: Reduction | None, steps_of: Callable[[Problem], Iterator[Step]]
) -> Iterator[Step]:
    """Yield the boundary, the statistic, and then the ``steps_of`` the smaller problem."""
    names = Notation(problem.spec)
    normals = [law for law in problem.classes if isinstance(law, NormalInMatrices)]
    blocks: list[Block] = [discriminant_words(names)]
    if normals:
        blocks += normal_discriminant(names, normals[0].size, problem.variables[0])
    else:
        blocks.append("The observations are independent, so their log densities add up.")
    yield Step("The discriminants", blocks, "Write the logarithm of each weighted density.")
    if len(problem.spec.decisions) == 2 and len(problem.variables) <= MAX_LISTED:
        blocks = list(_boundary(problem, names, normals))
        yield Step("The boundary", blocks, "Find the equation of the boundary.")
    if reduction is None:
        words = "No sufficient statistic has a known law here, so there is no formula."
        yield Step("The error", [words, *inverted_blocks(problem, names)])
        return
    yield statistic_step(reduction, names)
    yield from steps_of(Problem.from_spec(names.numbering(reduction.spec)))
    if reduction.statistic.definitions:
        with suppress(NoClosedForm, Undecided):
            if is_closed(problem.error, 60):
                blocks = ["Put in the definitions.", Formula(ERROR, "=", problem.error)]
                yield Step("The error in the parameters", blocks)


def _boundary(
    problem: Problem, names: Notation, normals: list[NormalInMatrices]
) -> Iterator[Block]:
    side = problem.boundary_equation(*problem.labels).lhs
    words = (
        "The two decisions are equally good where the following holds. Where its left side is "
        "positive, %s is better."
    )
    yield say(words, names.decision(0))
    yield Formula(_with_plain_sums(side, names), "=", 0)
    if normals and normals[0].covariance == normals[1].covariance and not names.has_costs:
        yield from _hyperplane(problem, names, *normals)


def _hyperplane(
    problem: Problem, names: Notation, first: NormalInMatrices, second: NormalInMatrices
) -> Iterator[Block]:
    x, gap = problem.variables[0], first.mean - second.mean
    w = MatrixSymbol(names.alphabet.name("w"), first.size, 1)
    middle = MatrixSymbol(f"{x.name}_0", first.size, 1)
    odds = sympy.log(problem.priors[1] / problem.priors[0])
    yield "With equal covariances the quadratic terms cancel, so the boundary is a hyperplane:"
    yield Formula(sympy.MatMul(w.T, x - middle), "=", odds)
    yield say("Here %s is its normal, and %s is the midpoint of the means.", w, middle)
    yield Formula(w, "=", sympy.MatMul(first.covariance.I, gap))
    yield Formula(middle, "=", sympy.MatMul(sympy.S.Half, first.mean + second.mean))


def statistic_step(reduction: Reduction, names: Notation) -> Step:
    """Return the step that names the statistic, and gives its law under each class."""
    statistic, variables = reduction.statistic, reduction.spec.variables
    name = reduction.name
    rows = abridged(
        len(statistic.laws), lambda k: [str(names.subscript(k)), described(statistic.laws[k])]
    )
    blocks: list[Block] = [
        f"The best decision depends on the data only through one statistic, "
        f"{statistic.description}:",
        Formula(name, "=", _with_plain_sums(statistic.formula, names)),
        Table([["class ", names.i], ["distribution of ", name]], rows),
    ]
    if statistic.definitions:
        blocks += ["Here", *map(Formula, statistic.definitions)]
    density = sympy.Function(names.alphabet.name("f", names.i))(*variables)
    blocks.append(say("From now on %s is the observation, and %s is its law.", name, density))
    task = "Find a sufficient statistic, and its distribution in each class."
    return Step("A sufficient statistic", blocks, task)


def _with_plain_sums(formula: sympy.Basic, names: Notation) -> sympy.Basic:
    """Sum over j, as i is the class, and take constant factors out of each sum."""
    j = sympy.Symbol(names.alphabet.name("j"), integer=True)

    def rewritten(summand: sympy.Expr, limits: sympy.Tuple, *others: sympy.Tuple) -> sympy.Expr:
        index, first, last = limits
        if others or summand.has(sympy.Sum):
            return sympy.Sum(summand, limits, *others)
        factor, rest = summand.as_independent(index, as_Add=False)
        return factor * sympy.Sum(rest.xreplace({index: j}), (j, first, last))

    return formula.replace(sympy.Sum, rewritten)

"""The derivation of a least-squares fit: the normal equations, their solution, its statistics."""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, Function, MatrixSymbol, S, Symbol

from .._documents import Block, Cell, Formula, Table, listed, rounded, say, typed
from .._exact.constants import as_decimal
from .._numerics import fmpq
from ..plots.drawing import Drawing
from ..regression import Fit
from ..regression.solution import LeastSquares, Solver, is_short
from .lesson import Lesson, Step, lesson_of
from .letters import Alphabet
from .notation import data_table

MAX_SHOWN = 8  # the most unknowns whose equations are written out
MAX_LISTED = 20  # parameters named in a sentence
RSS = Symbol("RSS")
LETTERS = {
    "A": ("X", "M"),  # the design matrix
    "w": ("beta", "theta"),  # the unknowns
    "z": ("y", "u"),  # the targets
    "f": ("phi", "h"),  # a nonlinear model
    "g": ("psi", "h"),  # a discriminant function
    "s": ("sigma", "tau"),  # the noise
}


@lesson_of.register
def lesson(fit: Fit) -> Lesson:
    """Return the derivation of a regression."""
    model = fit.model
    problem = [
        f"Fit this model to {len(fit.table)} rows by least squares.",
        Formula(
            model.response,
            "≈",
            model.formula,
            where=["with parameters ", *listed(model.parameters[:MAX_LISTED])],
        ),
        data_table(fit.table.names, fit.table.values),
    ]
    if fit.error_bars is not None:
        problem.append(
            say("Each row has the known error bar %s. Divide the row by it.", model.sigma)
        )
    letters = Alphabet(map(str, (*fit.table.names, *model.parameters)), LETTERS)
    working = _linear(fit, letters) if model.terms else _nonlinear(fit, letters)
    return Lesson(
        "Regression by least squares",
        [Step("The problem", problem), *working, *_statistics(fit, letters)],
    )


def matrix_form(letters: Alphabet) -> tuple[Expr, Formula]:
    """Return the residuals A w - z, and the normal equations. The sizes do not show."""
    design = MatrixSymbol(letters.name("A"), 3, 2)
    unknowns = MatrixSymbol(letters.name("w"), 2, 1)
    targets = MatrixSymbol(letters.name("z"), 3, 1)
    equations = Formula(design.T * design * unknowns, "=", design.T * targets)
    return design * unknowns - targets, equations


def normal_equations(solution: LeastSquares, unknowns: Sequence[Symbol]) -> Iterator[Block]:
    """Yield the normal equations with their numbers, one a line."""
    if len(unknowns) > MAX_SHOWN:
        yield f"These are {len(unknowns)} equations, too many to write out."
        return
    for row, right in zip(solution.gram, solution.moments):
        terms = [_entry(solution, x) * unknown for x, unknown in zip(row, unknowns)]
        yield Formula(
            terms, "=" if solution.method is Solver.EXACT else "≈", _entry(solution, right)
        )


def how_solved(solution: LeastSquares) -> str:
    """Return a sentence on the solver."""
    return {
        Solver.EXACT: "Elimination in fractions gives the exact solution.",
        Solver.ROUNDED_TERMS: "With the terms rounded to many digits, elimination solves them.",
        Solver.DOUBLES: "The table is large, so a QR factorisation solves them in floating point.",
        Solver.GENETIC: "A genetic search on standardised columns, then local steps, solves them.",
    }[solution.method]


def stated(name: Expr, value: Expr, *definition: object) -> Formula:
    """Return name = definition = value: exact if that is short, and as a decimal."""
    if value.is_Rational and 10**6 % value.q == 0:
        return Formula(name, *definition, "=", as_decimal(value))
    exact = ["=", value] if is_short(value) else []
    return Formula(name, *definition, *exact, "≈", value.evalf(7))


def _entry(solution: LeastSquares, value: fmpq | float) -> Expr:
    number = solution.number(value)
    if not number.is_Rational:
        return number.evalf(8)
    return as_decimal(number) if 10**6 % number.q == 0 else number


def _linear(fit: Fit, letters: Alphabet) -> Iterator[Step]:
    model, terms = fit.model, fit.model.terms or {}
    row: list[Cell] = [terms[parameter] for parameter in model.parameters[:MAX_LISTED]]
    if len(model.parameters) > MAX_LISTED:
        row.append("so on")
    misfit, equations = matrix_form(letters)
    words = (
        "The model is linear in its parameters. Put them in a vector $w, and their factors in a "
        "matrix $A: each row of data gives it a row holding %s. The targets $z are the values of "
        "%s. The residual sum of squares is the squared length of %s. It is least where its "
        "gradient is zero:"
    )
    blocks = [
        letters.say(words, listed(row), model.response - terms.get(S.One, 0), misfit),
        equations,
        "For these data:",
        *normal_equations(fit.solution, model.parameters),
    ]
    yield Step(
        "The normal equations",
        blocks,
        "Set the gradient of the sum of squares to zero, for these data.",
    )
    yield _solution(
        fit, how_solved(fit.solution), "Solve the normal equations, and write the fitted model."
    )


def _nonlinear(fit: Fit, letters: Alphabet) -> Iterator[Step]:
    model, slope = fit.model, Function(letters.name("f"))(*fit.model.parameters)
    blocks: list[Block] = [
        letters.say(
            "Call the model $f. At the least sum of squares, the residuals are at right angles to "
            "its slopes: the sum over the rows of residual times slope is zero. The slopes are"
        ),
        *(
            Formula(sympy.Derivative(slope, p), "=", _slope(model.formula, p))
            for p in model.parameters
        ),
    ]
    yield Step(
        "The normal equations",
        blocks,
        "Differentiate the model, and write the conditions for a minimum.",
    )
    linear = model.linear_parameters()
    solved = (
        ["Given the others, ", *listed(linear), " can be solved for directly. "] if linear else []
    )
    words = "A genetic search finds the valley, and Levenberg–Marquardt steps find its bottom."
    yield _solution(
        fit, ["These equations are not linear. ", *solved, words], "Solve them numerically."
    )


def _slope(formula: Expr, parameter: Symbol) -> Expr:
    real = {symbol: sympy.Dummy(real=True) for symbol in formula.free_symbols}
    return (
        formula.xreplace(real)
        .diff(real[parameter])
        .xreplace({new: old for old, new in real.items()})
    )


def _solution(fit: Fit, words: Block, task: str) -> Step:
    values = map(stated, fit.model.parameters, fit.parameters.values())
    sign = "≈" if fit.formula.has(sympy.Float) else "="
    decimals = dict(zip(fit.model.parameters, map(typed, fit.parameters.values())))
    short = sign == "=" and all(value.is_Integer or value.is_Float for value in decimals.values())
    formula = fit.model.formula.xreplace(decimals) if short else rounded(fit.formula)
    return Step(
        "The solution",
        [words, *values, Formula(fit.model.response, sign, formula), Drawing(fit)],
        task,
    )


def _statistics(fit: Fit, letters: Alphabet) -> Iterator[Step]:
    if fit.error_bars is not None:
        yield from _with_error_bars(fit)
        return
    if not fit.dof:
        return
    about = "its mean" if fit.solution.centred else "zero, since the model has no constant"
    total, (statistic, dof, p_value) = Symbol("TSS"), fit.f_test
    offset = (fit.model.terms or {}).get(S.One, 0)  # the part of the model with no parameter
    target = "the response" if offset == 0 else fit.model.response - offset
    blocks: list[Block] = [
        say(f"RSS is the sum of the squared residuals, and TSS that of %s about {about}.", target),
        stated(RSS, fit.rss),
        stated(total, fit.solution.number(fit.solution.total)),
    ]
    if fit.r_squared is not S.NaN:
        blocks += [
            "The share explained is",
            stated(Symbol("R") ** 2, fit.r_squared, "=", [S.One, -RSS / total]),
        ]
    if statistic.is_finite:
        ratio = f"F is the explained sum of squares over {dof[0]}, divided by RSS over {dof[1]}:"
        blocks += [
            ratio,
            stated(Symbol("F"), statistic),
            ["Its p-value is ", p_value.evalf(3), "."],
        ]
    yield Step(
        "How well it fits", blocks, "Find the residual sum of squares, the share explained, and F."
    )
    blocks = [
        "The noise variance is estimated by RSS over the number of rows less the number of "
        "parameters:",
        stated(letters.symbol("s") ** 2, fit.variance, "=", RSS / fit.dof),
        *_standard_errors(fit, "That times the inverse"),
    ]
    yield Step(
        "Standard errors",
        blocks,
        "Estimate the noise variance, and the standard error of each parameter.",
    )


def _standard_errors(fit: Fit, covariance: str) -> Iterator[Block]:
    matrix = "the normal equations" if fit.model.terms else "the slopes' sums of products"
    yield (
        f"{covariance} of the matrix of {matrix} is the covariance of the estimates. "
        "The standard errors are the roots of its diagonal."
    )
    rows = [
        [p, fit.parameters[p.name].evalf(7), fit.standard_errors[p.name].evalf(4)]
        for p in fit.model.parameters
    ]
    yield Table(["parameter", "estimate", "standard error"], rows)


def _with_error_bars(fit: Fit) -> Iterator[Step]:
    if fit.dof:
        blocks = [
            "If the model and the error bars are right, the sum of the squared residuals of the "
            f"divided rows is a chi-squared variable with {fit.dof} degrees of freedom.",
            stated(Symbol("chi") ** 2, fit.rss),
            say("A value so large has the probability %s.", sympy.N(fit.goodness_of_fit, 3)),
        ]
        yield Step("How well it fits", blocks, "Test the fit against the error bars.")
    blocks = list(_standard_errors(fit, "The noise is known, so the inverse"))
    yield Step("Standard errors", blocks, "Find the standard error of each parameter.")

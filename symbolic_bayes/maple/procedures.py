"""The paper's two procedures, and the maximum function that the second one builds."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import sympy
from sympy import Expr, Float, S, Symbol

from .._exact.cases.merging import envelope_by_case
from .._exact.cases.splitting import CaseSymbols, split
from .._exact.forms import piecewise, substitute
from .._exact.quantities import BASE_BITS, INFINITY
from .._inputs.options import read_digits
from .._inputs.symbols import by_name, default_names, guess_variables, in_symbols, natural_key
from .._inputs.types import ConditionLike
from .._numerics import precision
from .._roots.terms import X
from .._solvers.cases import read_assumptions
from .._solvers.line.envelope import Envelope, curve
from .._solvers.line.rendering import envelope_formula
from .._solvers.pointwise import check_densities, largest
from ..distributions.density import Density
from ..distributions.distribution import Distribution
from ..distributions.formulas.masses import typed_terms
from ..distributions.reading import read_class, read_text
from ..distributions.univariate import Univariate
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem


class _Functions(NamedTuple):
    """The items of a list as given, as classes and as formulas, with their symbols by name."""

    given: list[object]
    laws: list[Distribution]
    formulas: list[Expr]
    symbols: list[Symbol]


def _read_functions(items: object) -> _Functions:
    listed = read_text(items) if isinstance(items, str) else items
    if not isinstance(listed, list | tuple) or not listed:
        raise InvalidInput(f"give a list of functions, such as [g1, g2], not {items!r:.80}")
    laws = [read_class(item) for item in listed]
    formulas = [_formula(law) for law in laws]
    known = by_name(symbol for formula in formulas for symbol in formula.free_symbols)
    symbols = sorted(known.values(), key=natural_key)
    return _Functions(list(listed), laws, [in_symbols(g, symbols) for g in formulas], symbols)


def _formula(law: Distribution) -> Expr:
    """Return a bare formula as it is, whatever its mass, and any other class as its density."""
    if isinstance(law, Density) and law.domain is None and not law.normalize:
        return law.expr
    return law.density(*map(Symbol, default_names(law.dimension)))


def _is_count(law: Distribution) -> bool:
    return isinstance(law, Univariate) and law.discrete


def Nhandang(items: Sequence[object] | str) -> sympy.Eq:
    """Name the largest of some functions at a point: the paper's rule for classifying it.

    The comparison is exact, so it is right even where every density underflows.

    Parameters
    ----------
    items : list or str
        ``[g1, ..., gk, u, v]``: non-negative functions as text, formulas or classes, and then one
        coordinate for each variable, in the order of the variables' names.

    Returns
    -------
    Eq
        ``f[j] = gj`` for the largest function, with j counted from 1. Ties go to the earliest.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.Nhandang(["exp(-x^2-y^2)", "exp(-(x-3)^2-y^2)", 900, 0])
    Eq(f[2], exp(-y**2 - (x - 3)**2))
    """
    if isinstance(items, list | tuple) and items and isinstance(items[-1], list | tuple):
        items = [*items[:-1], *items[-1]]
    given, laws, formulas, variables = _read_functions(items)
    count = len(formulas) - len(variables)
    functions, point = formulas[:count], formulas[count:]
    if count < 1 or not variables or not all(coordinate.is_number for coordinate in point):
        raise InvalidInput(
            f"Nhandang takes the functions, then one number for each of {variables or 'x, y'}"
        )
    if len(variables) == 1 and functions[-1].is_number:
        raise InvalidInput(
            f"the functions have the one variable {variables[0]}, so is {functions[-1]} a "
            "coordinate or a function? Give one coordinate, and put a constant function earlier"
        )
    try:
        values = [substitute(function, dict(zip(variables, point))) for function in functions]
    except TypeError as error:
        raise InvalidInput(f"a function is not real at {tuple(point)}: {error}") from None
    if len(point) == 1 and point[0].is_integer is False:  # a count's formula holds at integers only
        values = [S.Zero if _is_count(law) else value for law, value in zip(laws, values)]
    check_densities(values, point)
    best = largest(values)
    as_given = given[best]
    winner = as_given if isinstance(as_given, Expr) and as_given.has(Float) else functions[best]
    return sympy.Eq(sympy.IndexedBase("f")[best + 1], winner, evaluate=False)


def saiso(weighted: Sequence[object] | str, digits: int = 15, normalize: bool = False) -> Float:
    """Return the Bayes error of some weighted densities, 1 - ∫ max(g1, ..., gk) dx.

    Parameters
    ----------
    weighted : list or str
        ``[g1, ..., gk]`` as text or formulas, where each is a prior times a density.
    digits : int, default 15
        The significant digits wanted.
    normalize : bool, default False
        Whether to rescale functions whose integrals do not add up to 1.

    Returns
    -------
    Float
        The error. ``Problem.from_weighted`` takes the same list, and gives it as a formula.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.saiso(["exp(-x^2/2)/sqrt(2*Pi)/2", "exp(-(x-2)^2/2)/sqrt(2*Pi)/2"])
    0.158655253931457
    """
    digits = read_digits(digits)
    if isinstance(weighted, list | tuple):
        # Read in the solver's own x, so that the formulas need not be built a second time.
        read = partial(read_text, symbols={X.name: X})
        weighted = [read(item) if isinstance(item, str) else item for item in weighted]
    return Problem.from_weighted(weighted, normalize).error_value(digits)


def g_max(
    functions: Sequence[object] | str,
    *,
    assume: ConditionLike | Iterable[ConditionLike] | None = None,
) -> Expr:
    """Return the maximum of non-negative functions, piece by piece between their crossings.

    Parameters
    ----------
    functions : list or str
        Text, formulas or classes in x, or in their only symbol. Other symbols are parameters.
    assume : relation, str or list of them, optional
        What is taken for granted about the parameters, such as ``"s1 < s2"``.

    Returns
    -------
    Expr
        A ``Piecewise`` in x, or one for each case of the parameters. In several variables, or if
        the crossings cannot be listed, its conditions compare the functions themselves.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.g_max(["exp(-x^2)", "exp(-(x-2)^2)"])
    Piecewise((exp(-x**2), x <= 1), (exp(-(x - 2)**2), True))
    >>> sb.g_max(["Exponential(a)", "Exponential(b)"], assume="a > b")
    Piecewise((0, x < 0), (a*exp(-a*x), x <= log(a/b)/(a - b)), (b*exp(-b*x), True))
    """
    read = _read_functions(functions)
    variables = guess_variables(read.symbols) if read.symbols else (Symbol("x"),)
    parameters = set(read.symbols).difference(variables or ())
    facts = [fact for own in read_assumptions(assume, parameters) for fact in own.facts()]
    if variables is None or len(variables) > 1:
        return _by_comparisons(read.formulas)
    (x,) = variables

    def in_case(scope: CaseSymbols) -> Expr:
        return scope.restored(_envelope([substitute(g, scope.values) for g in read.formulas], x))

    try:
        if not parameters:
            with precision(BASE_BITS):
                return _envelope(read.formulas, x)
        constraints = [
            (in_symbols(expr, parameters), allows_zero)
            for law in read.laws
            for expr, allows_zero in law.constraints()
        ]
        return envelope_by_case(split(sorted(parameters, key=str), constraints, in_case, facts))
    except (Undecided, NoClosedForm):
        return _by_comparisons(read.formulas)


def _envelope(formulas: Sequence[Expr], x: Symbol) -> Expr:
    terms = [typed_terms(substitute(g, {x: X}), -INFINITY, INFINITY) for g in formulas]
    envelope = Envelope([curve(*pair) for pair in enumerate(terms)], discrete=False)
    if envelope.unproved:
        raise Undecided("the list of crossings may be incomplete")
    return envelope_formula(envelope.cells, x)


def _by_comparisons(formulas: Sequence[Expr]) -> Expr:
    """Return the first function that no later one exceeds, which is exact wherever they cross."""
    return piecewise(
        (g, sympy.And(*(g >= other for other in formulas[place + 1 :])))
        for place, g in enumerate(formulas)
    )

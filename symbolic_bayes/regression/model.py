"""Read a model: which symbols are columns, which are parameters, and which enter linearly."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from .._exact.forms import build, substitute
from .._inputs.numbers import exact
from .._inputs.parsing import parse
from .._inputs.symbols import by_name, natural_key
from .._numerics.caching import cached_property
from ..errors import InvalidInput

MAX_PARAMETERS = 500
QUOTED_NAME = re.compile(r"`([^`]+)`")
# E^x is an exponential. Any other bare E is a symbol, also in E^2, E^-2 and E^(1/2).
POWER_OF_E = re.compile(r"(?<![\w.])E(?=\s*(\^|\*\*)(?![\s+-]*([\d.]|\([\d./ +-]+\))))")

Terms = dict[Expr, Expr]  # what multiplies each parameter, and under the key 1 the rest


@dataclass(frozen=True)
class RegressionModel:
    """``response = formula + noise``. ``sigma`` is the noise's standard deviation, if known."""

    formula: Expr
    response: Expr
    parameters: tuple[Symbol, ...]
    variables: tuple[Symbol, ...]  # the columns in the formula, in the table's order
    sigma: Expr | None = None

    @property
    def scale(self) -> Expr:
        """What multiplies each row so that the noise has one variance."""
        return S.One if self.sigma is None else 1 / self.sigma

    @cached_property
    def columns(self) -> tuple[Symbol, ...]:
        """The variables, then the other columns that the response needs, then those of sigma."""
        needed = self.variables + _in_order(self.response.free_symbols - set(self.variables))
        return needed + _in_order(self.scale.free_symbols - set(needed))

    @cached_property
    def terms(self) -> Terms | None:
        """What multiplies each parameter, and under the key 1 the rest; ``None`` if nonlinear."""
        return affine_terms(self.formula, set(self.parameters))

    def linear_parameters(self) -> list[Symbol]:
        """Return a maximal set of parameters in which the formula is jointly linear."""
        chosen: list[Symbol] = []
        for parameter in self.parameters:
            if affine_terms(self.formula, {*chosen, parameter}) is not None:
                chosen.append(parameter)
        return chosen


def affine_terms(expr: Expr, parameters: set[Symbol]) -> Terms | None:
    """Split a formula into multiples of the parameters and of 1, if it is linear in them.

    >>> a, b, x = sympy.symbols("a b x")
    >>> affine_terms(x * (a + b * x), {a, b}), affine_terms(a * b * x, {a, b})
    ({a: x, b: x**2}, None)
    """
    if expr in parameters:
        return {expr: S.One}
    if not expr.free_symbols & parameters:
        return {S.One: expr}
    if expr.is_Mul:
        inner, *others = (factor for factor in expr.args if factor.free_symbols & parameters)
        terms = None if others else affine_terms(inner, parameters)
        outer = Mul(*(factor for factor in expr.args if factor is not inner))
        return None if terms is None else {key: outer * term for key, term in terms.items()}
    if expr.is_Add:
        table = _by_parameter(expr.args, parameters)
        return None if table is None else {key: Add(*parts) for key, parts in table.items()}
    if expr.is_Piecewise:
        values, conditions = zip(*expr.args)
        table = _by_parameter(values, parameters)
        if table is None or any(condition.free_symbols & parameters for condition in conditions):
            return None
        return {key: sympy.Piecewise(*zip(parts, conditions)) for key, parts in table.items()}
    return None


def _by_parameter(parts: Sequence[Expr], parameters: set[Symbol]) -> dict[Expr, list[Expr]] | None:
    """Return what multiplies each parameter in each of several formulas, if all are linear."""
    table: dict[Expr, list[Expr]] = {}
    for index, part in enumerate(parts):
        terms = affine_terms(part, parameters)
        if terms is None:
            return None
        for key, term in terms.items():
            table.setdefault(key, [S.Zero] * len(parts))[index] = term
    return table


def with_values(formula: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Put numbers into a formula, and keep its brackets: SymPy would multiply out r*(x - 1960)."""
    if formula in values or not formula.args:
        return values.get(formula, formula)
    parts = [with_values(part, values) for part in formula.args]
    if formula.is_Mul:
        numbers, others = sympy.sift(parts, lambda part: part.is_Number, binary=True)
        factor, rest = Mul(*numbers), Mul(*others)
        if rest.is_Add and factor not in (0, 1):
            return Mul(factor, rest, evaluate=False)
    return build(formula.func, *parts)


def _in_order(symbols: Collection[Symbol]) -> tuple[Symbol, ...]:
    return tuple(sorted(symbols, key=natural_key))


def read_model(model: object, response: object, columns: Sequence[str]) -> RegressionModel:
    """Check a model against the names of the columns. An equation has the response on its left."""
    if isinstance(model, str) and isinstance(response, str):
        return _read_model_text(model, response, tuple(columns))
    return _read_model(model, response, tuple(columns))


def _read_model(model: object, given_response: object, columns: tuple[str, ...]) -> RegressionModel:
    given_formula = read_formula(model, columns)
    if isinstance(given_formula, sympy.Eq):
        given_response, given_formula = given_formula.args
    formula = exact(given_formula, "the model")
    response = exact(read_formula(given_response, columns), "the response")
    own = by_name(response.free_symbols | formula.free_symbols)
    same = {symbol: own[symbol.name] for symbol in response.free_symbols | formula.free_symbols}
    formula, response = substitute(formula, same), substitute(response, same)
    listing = ", ".join(map(repr, columns[:12]))
    if not response.free_symbols or any(s.name not in columns for s in response.free_symbols):
        raise InvalidInput(
            f"the response {response} is not made of the columns {listing}; set response="
        )
    if response.free_symbols <= formula.free_symbols:
        raise InvalidInput(
            f"the response {response} also stands in the model; put it on one side only"
        )
    variables = {symbol for symbol in formula.free_symbols if symbol.name in columns}
    parameters = _in_order(formula.free_symbols - variables)
    if not 0 < len(parameters) <= MAX_PARAMETERS:
        raise InvalidInput(
            f"the model has {len(parameters)} parameters, and needs 1 to {MAX_PARAMETERS}; write "
            "it as 'b0 + b1*x', where each symbol is a parameter unless it is one of the columns "
            f"{listing}"
        )
    if not variables and len(parameters) > 1:
        raise InvalidInput(
            f"the model {formula} uses none of the columns {listing}; check their spelling"
        )
    in_table_order = sorted(variables, key=lambda x: columns.index(x.name))
    return RegressionModel(formula, response, parameters, tuple(in_table_order))


_read_model_text = lru_cache(maxsize=64)(_read_model)  # one model is often fitted to many tables


def read_formula(text: object, columns: Sequence[str]) -> object:
    """Parse text, in which a column's name beats a constant's. Anything else is left as it is."""
    if not isinstance(text, str):
        return text
    if text.strip() in columns:
        return Symbol(text.strip())
    symbols = {name: Symbol(name) for name in ("E", *columns) if name.isidentifier()}

    def unquoted(match: re.Match[str]) -> str:
        name = match[1].strip()
        if name not in columns:
            raise InvalidInput(f"the data have no column {name!r}; check its spelling")
        stand_in = f"column_{len(symbols)}_"
        symbols[stand_in] = Symbol(name)
        return stand_in

    plain = QUOTED_NAME.sub(unquoted, text)
    if "E" not in columns:
        plain = POWER_OF_E.sub("exp(1)", plain)
    if "~" in plain:
        raise InvalidInput(
            "a model names its parameters; write 'y = b0 + b1*x' in place of 'y ~ x'"
        )
    for name in columns:
        if not name.isidentifier() and re.search(r"\w[ .]\w", name) and name in plain:
            raise InvalidInput(
                f"the column name {name!r} is not a symbol; write it in backticks: `{name}`"
            )
    return parse(plain, symbols=symbols)

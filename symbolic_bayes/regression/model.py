"""Read a model: which symbols are columns, which are parameters, and which of those enter linearly."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from .._exact.forms import substitute
from .._inputs.numbers import exact
from .._inputs.parsing import parse
from .._numerics.caching import cached_property
from ..errors import InvalidInput

MAX_PARAMETERS = 500
# `a name in backticks`, or a name that the parser would take for a constant
SPECIAL = re.compile(r"`([^`]+)`|(?<![\w.])(E|e|pi|Pi|PI|inf|Inf|oo)(?!\w)(\s*(?:\^|\*\*))?")


@dataclass(frozen=True)
class Model:
    """``response = formula + noise``."""

    formula: Expr
    response: Expr
    parameters: tuple[Symbol, ...]
    variables: tuple[Symbol, ...]  # the columns in the formula, in the table's order

    @property
    def columns(self) -> tuple[Symbol, ...]:
        """The variables, then the other columns that the response needs."""
        return self.variables + in_order(self.response.free_symbols - set(self.variables))

    @cached_property
    def terms(self) -> dict[Expr, Expr] | None:
        """What multiplies each parameter, and under the key 1 the rest; ``None`` if nonlinear."""
        return affine_terms(self.formula, set(self.parameters))

    def linear_parameters(self) -> list[Symbol]:
        """Return a set of parameters in which the formula is jointly linear, to which none can be added."""
        chosen: list[Symbol] = []
        for parameter in self.parameters:
            if affine_terms(self.formula, {*chosen, parameter}) is not None:
                chosen.append(parameter)
        return chosen


def affine_terms(expr: Expr, parameters: set[Symbol]) -> dict[Expr, Expr] | None:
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
        return terms and {key: outer * term for key, term in terms.items()}
    pieces = isinstance(expr, sympy.Piecewise) and not any(
        c.free_symbols & parameters for _, c in expr.args
    )
    if not (expr.is_Add or pieces):
        return None
    parts: list[Any] = [affine_terms(part[0] if pieces else part, parameters) for part in expr.args]
    if None in parts:
        return None
    keys = {key: None for part in parts for key in part}
    if pieces:
        return {
            k: sympy.Piecewise(*((p.get(k, 0), c) for p, (_, c) in zip(parts, expr.args)))
            for k in keys
        }
    return {key: Add(*(part[key] for part in parts if key in part)) for key in keys}


def in_order(symbols: Collection[Symbol]) -> tuple[Symbol, ...]:
    """Sort symbols by name, with b2 before b10."""
    return tuple(
        sorted(symbols, key=lambda s: re.sub(r"\d+", lambda digits: digits[0].zfill(20), s.name))
    )


def read_model(model: Any, response: Any, columns: Sequence[str]) -> Model:
    """Check a model against the names of the columns. An equation gives the response as its left side."""
    texts = isinstance(model, str) and isinstance(response, str)
    return (_remembered if texts else _read_model)(model, response, tuple(columns))


def _read_model(model: Any, response: Any, columns: tuple[str, ...]) -> Model:
    formula = _read(model, columns)
    if isinstance(formula, sympy.Eq):
        response, formula = formula.args
    formula, response = exact(formula, "the model"), exact(_read(response, columns), "the response")
    own = {symbol.name: symbol for symbol in (*response.free_symbols, *formula.free_symbols)}
    formula, response = (
        substitute(e, {s: own[s.name] for s in e.free_symbols}) for e in (formula, response)
    )
    listing = ", ".join(map(repr, columns[:12]))
    if not response.free_symbols or any(
        symbol.name not in columns for symbol in response.free_symbols
    ):
        raise InvalidInput(
            f"the response {response} is not made of the columns {listing}; set response="
        )
    if response.free_symbols <= formula.free_symbols:
        raise InvalidInput(
            f"the response {response} also stands in the model; put it on one side only"
        )
    variables = {symbol for symbol in formula.free_symbols if symbol.name in columns}
    parameters = in_order(formula.free_symbols - variables)
    if not 0 < len(parameters) <= MAX_PARAMETERS:
        raise InvalidInput(
            f"the model has {len(parameters)} parameters, and needs 1 to {MAX_PARAMETERS}; write it as "
            f"'b0 + b1*x', where each symbol is a parameter unless it is one of the columns {listing}"
        )
    if not variables and len(parameters) > 1:
        raise InvalidInput(
            f"the model {formula} uses none of the columns {listing}; check their spelling"
        )
    return Model(
        formula, response, parameters, tuple(sorted(variables, key=lambda x: columns.index(x.name)))
    )


_remembered = lru_cache(maxsize=64)(_read_model)  # one model is often fitted to many tables


def _read(text: Any, columns: Sequence[str]) -> Any:
    """Parse text in which a column's name beats a constant's, and a bare E (an energy, say) is a symbol."""
    if not isinstance(text, str):
        return text
    if text.strip() in columns:
        return Symbol(text.strip())
    names: dict[Symbol, Symbol] = {}

    def shield(match: re.Match[str]) -> str:
        name = (match[1] or match[2]).strip()
        if match[1] and name not in columns:
            raise InvalidInput(f"the data have no column {name!r}; check its spelling")
        if name not in columns and (name != "E" or match[3]):
            return match[0]
        names[stand_in := Symbol(f"column_{len(names)}_")] = Symbol(name)
        return f"{stand_in}{match[3] or ''}"

    plain = SPECIAL.sub(shield, text)
    if "~" in plain:
        raise InvalidInput(
            "a model names its parameters; write 'y = b0 + b1*x' in place of 'y ~ x'"
        )
    for name in columns:
        if not name.isidentifier() and re.search(r"\w[ .]\w", name) and name in plain:
            raise InvalidInput(
                f"the column name {name!r} is not a symbol; write it in backticks: `{name}`"
            )
    parsed = parse(plain)
    return substitute(parsed, names) if names and isinstance(parsed, sympy.Basic) else parsed

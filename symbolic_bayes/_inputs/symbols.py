"""Read variables, values for symbols, and conditions. A symbol is known by its name."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

import sympy
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from .._exact.forms import without_floats
from ..errors import InvalidInput
from .foreign import is_pandas_series
from .matrices import read_matrix_value
from .numbers import exact, from_text

COORDINATES = ("x", "y", "z")
Formula = TypeVar("Formula", bound=Basic)


def natural_key(name: object) -> list[str | int]:
    """Return a key for sorting names or symbols that puts x2 before x10."""
    parts = re.split(r"([0-9]{1,9})", str(name))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def by_name(symbols: Iterable[Symbol]) -> dict[str, Symbol]:
    """Return one symbol for each name: of several, the one with the most assumptions."""
    ordered = sorted(symbols, key=lambda symbol: len(symbol.assumptions0))
    return {symbol.name: symbol for symbol in ordered}


def in_symbols(formula: Formula, symbols: Iterable[Symbol]) -> Formula:
    """Return a formula with these symbols in place of its own of the same names."""
    known = by_name(symbols)
    return formula.xreplace({s: known[s.name] for s in formula.free_symbols if s.name in known})


def read_variables(variables: object) -> tuple[Symbol, ...] | None:
    """Return a symbol, a name, "x y", or a list of symbols or names as a tuple of symbols.

    >>> read_variables("h, w")
    (h, w)
    """
    if variables is None:
        return None
    if isinstance(variables, str):
        variables = variables.replace(",", " ").split()
    if isinstance(variables, set | frozenset) and len(variables) > 1:
        raise InvalidInput(f"a set of variables has no order; give a list, not {variables!r:.80}")
    listed = variables if isinstance(variables, Iterable) else [variables]
    found = tuple(Symbol(str(item)) if isinstance(item, str) else item for item in listed)
    are_symbols = bool(found) and all(isinstance(item, Symbol) for item in found)
    if not are_symbols or len(by_name(found)) < len(found):
        raise InvalidInput(f"variables must be distinct symbols or names, not {variables!r:.80}")
    return found


def guess_variables(symbols: Iterable[Symbol]) -> tuple[Symbol, ...] | None:
    """Return those of x, y and z that occur, or else the only symbol; None if neither."""
    known = by_name(symbols)
    coordinates = tuple(known[name] for name in COORDINATES if name in known)
    if coordinates:
        return coordinates
    return tuple(known.values()) if len(known) == 1 else None


def numbered_names(size: int) -> tuple[str, ...]:
    """Return x1, x2, ... for so many coordinates."""
    return tuple(f"x{k + 1}" for k in range(size))


def default_names(size: int) -> tuple[str, ...]:
    """Return x, y and z if they are enough, and otherwise x1, x2, ..."""
    return COORDINATES[:size] if size <= len(COORDINATES) else numbered_names(size)


def are_default_variables(variables: Iterable[Symbol]) -> bool:
    """Whether these are the names that coordinates get when the user gives none."""
    names = tuple(variable.name for variable in variables)
    return names in (COORDINATES[: len(names)], numbered_names(len(names)))


def read_substitutions(
    values: object,
    symbols: Iterable[Symbol],
    value: object = None,
    *,
    owner: str = "this problem",
    ignore_others: bool = False,
) -> dict[Symbol, Expr]:
    """Read the arguments of a ``subs``: a mapping, a Series, pairs, or a symbol and its value.

    The keys of the result are among ``symbols``. A name that is not is refused, unless
    ``ignore_others``; so is a value that breaks its symbol's assumptions.

    >>> read_substitutions({"m": 0.5}, [Symbol("m", positive=True)])
    {m: 1/2}
    """
    known = by_name(symbols)
    found: dict[Symbol, Expr] = {}
    for key, given in _pairs(values, value):
        name = key.name if isinstance(key, Symbol | sympy.MatrixSymbol) else key
        if not isinstance(name, str) or name not in known:
            if ignore_others:
                continue
            raise InvalidInput(f"{name} is not a parameter; {owner} has {sorted(known) or 'none'}")
        if isinstance(known[name], sympy.MatrixSymbol):
            found |= read_matrix_value(known[name], given)
            continue
        number = in_symbols(exact(given, f"the value of {name}"), known.values())
        assumptions = known[name].assumptions0.items()
        if any(getattr(number, f"is_{fact}") is (not holds) for fact, holds in assumptions):
            raise InvalidInput(
                f"{name} = {number} breaks the assumptions that {name} was declared with"
            )
        found[known[name]] = number
    return found


def _pairs(values: object, value: object) -> list[tuple[object, object]]:
    if value is not None:
        return [(values, value)]
    if isinstance(values, Mapping) or is_pandas_series(values):
        return list(values.items())
    if isinstance(values, Iterable) and not isinstance(values, str):
        pairs = list(values)
        if all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            return [(key, given) for key, given in pairs]
    raise InvalidInput("subs takes a mapping from symbols to values, or a symbol and its value")


def read_condition(
    given: object, symbols: Iterable[Symbol] = (), what: str = "a condition"
) -> Boolean:
    """Return a SymPy condition, or text that spells one, exactly and in the given symbols.

    >>> read_condition("0 < s0 < s1 and not x >= 1.5")
    (0 < s0) & (s0 < s1) & (x < 3/2)
    """
    known = by_name(symbols)
    condition = from_text(given, known) if isinstance(given, str) else given
    if isinstance(condition, bool):
        return sympy.true if condition else sympy.false
    if not isinstance(condition, Boolean) or isinstance(condition, Expr):
        raise InvalidInput(f"{what} must be a comparison such as 'x <= 1.5', not {given!r:.80}")
    return in_symbols(without_floats(condition), known.values())


def read_conditions(
    given: object, symbols: Iterable[Symbol] = (), what: str = "a condition"
) -> tuple[Boolean, ...]:
    """Return the conditions that must all hold, from None, one condition or a list of them.

    >>> read_conditions(["a < b < 1", "c > 0, d > 0"])
    (a < b, b < 1, c > 0, d > 0)
    """
    known = by_name(symbols)
    if given is None:
        return ()
    if isinstance(given, str):
        given = from_text(given if given.lstrip().startswith("[") else f"[{given}]", known)
    if isinstance(given, list | tuple | set | frozenset):
        return tuple(one for item in given for one in read_conditions(item, known.values(), what))
    condition = read_condition(given, known.values(), what)
    return tuple(condition.args) if isinstance(condition, sympy.And) else (condition,)

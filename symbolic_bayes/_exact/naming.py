"""Give names to the parts that a long formula repeats, so that each is written once."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

import sympy
from sympy import Dummy, Expr, Mul, S, Symbol

from .containers import Piecewise, stable
from .forms import substitute
from .prints_as import unguarded
from .special import Tail
from .stand_ins import StepFunction, with_stand_ins
from .tidying import length

DEFINITION_COST = 3  # operations that a name must save to be worth a line of its own
MAX_NAMES = 8
MAX_PRODUCTS = 60  # more are not searched, pair by pair, for factors that they share


class NamedParts(NamedTuple):
    """A formula, and what each of its names stands for, in the parameters and earlier names."""

    formula: Expr
    definitions: dict[Symbol, Expr]

    def size(self) -> int:
        """Return the number of operations in all, where each definition counts for a few."""
        parts = [length(part) + DEFINITION_COST for part in self.definitions.values()]
        return sum(map(length, values_of(self.formula))) + sum(parts)


def unused_stem(stems: Sequence[str], taken: Iterable[Symbol]) -> str:
    """Return the first stem that, with or without a number after it, is no symbol's name.

    >>> unused_stem("xt", sympy.symbols("x1 s"))
    't'
    """
    used = {re.sub(r"_?\d+$", "", symbol.name) for symbol in taken}
    repeated = (stems[0] * count for count in itertools.count(2))
    return next(stem for stem in itertools.chain(stems, repeated) if stem not in used)


def numbered(stem: str, count: int) -> list[Symbol]:
    """Return the symbols stem_1, stem_2, ..."""
    return [Symbol(f"{stem}_{k}") for k in range(1, count + 1)]


def values_of(formula: Expr) -> list[Expr]:
    """Return the formula of each case."""
    return [value for value, _ in formula.args] if formula.is_Piecewise else [formula]


def with_values(formula: Expr, values: Sequence[Expr]) -> Expr:
    """Return a formula with new values for its cases, guarded as a result is."""
    guarded = list(map(with_stand_ins, values))
    if not formula.is_Piecewise:
        return stable(guarded[0])
    return Piecewise(*zip(guarded, (case for _, case in formula.args)), evaluate=False)


def with_repeats_named(named: NamedParts, taken: Iterable[Symbol]) -> NamedParts:
    """Name each part whose repeats cost more than a definition, the most wasteful first.

    >>> a, b = sympy.symbols("a b")
    >>> root = sympy.sqrt(a**2 + b**2)
    >>> with_repeats_named(NamedParts(sympy.exp(root) + a / root, {}), [a, b])
    NamedParts(formula=a/r + exp(r), definitions={r: sqrt(a**2 + b**2)})
    """
    values = list(map(unguarded, values_of(named.formula)))
    definitions = {name: unguarded(part) for name, part in named.definitions.items()}
    for _ in range(MAX_NAMES):
        if (part := _most_wasteful([*values, *definitions.values()])) is None:
            break
        name = Dummy()
        values = [_replaced(value, part, name) for value in values]
        definitions = {key: _replaced(value, part, name) for key, value in definitions.items()}
        definitions[name] = part
    uses = {name: list(filter(part.has, definitions)) for name, part in definitions.items()}
    ordered = {name: definitions[name] for name in TopologicalSorter(uses).static_order()}
    letters = _letters(ordered, {*taken, *named.definitions})
    return NamedParts(
        with_values(named.formula, [substitute(value, letters) for value in values]),
        {
            letters.get(name, name): stable(with_stand_ins(substitute(part, letters)))
            for name, part in ordered.items()
        },
    )


def _most_wasteful(formulas: Sequence[Expr]) -> Expr | None:
    counts = Counter(part for formula in formulas for part in _parts(formula))
    products = [part for part in counts if part.is_Mul][:MAX_PRODUCTS]
    shared = {}
    for first, second in itertools.combinations(products, 2):
        common = [f for f in first.args if f in second.args and not f.is_Number]
        if len(common) > 1:
            holders = (product for product in products if set(common) <= set(product.args))
            shared[Mul(*common)] = sum(counts[product] for product in holders)
    repeats = {p: count for p, count in {**counts, **shared}.items() if count > 1 and _is_unit(p)}
    savings = {part: (count - 1) * length(part) for part, count in repeats.items()}
    best = max(savings, key=savings.__getitem__, default=None)
    return best if best is not None and savings[best] > DEFINITION_COST else None


def _is_unit(part: Expr) -> bool:
    """Whether a reader would take a part for one thing: not a probability, a half or an inverse."""
    is_inverse = sympy.numer(part) == 1
    has_multiple = part.as_coeff_Mul()[0] != 1
    return length(part) > 1 and not (is_inverse or has_multiple or part.has(Tail))


def _parts(expr: Expr) -> Iterator[Expr]:
    """Yield the parts that could be named. A root stands for its odd powers too."""
    if not _is_transparent(expr):
        return
    yield sympy.Pow(expr.base, S.Half, evaluate=False) if _is_root(expr) else expr
    for part in expr.args:
        yield from _parts(part)


def _is_transparent(expr: Expr) -> bool:
    """Whether an expression is made of plain arguments: not an atom, an integral or a matrix."""
    is_call = expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function
    return is_call and all(isinstance(part, Expr) for part in expr.args)


def _is_root(expr: Expr) -> bool:
    return expr.is_Pow and expr.exp.is_Rational and expr.exp.q == 2


def _replaced(expr: Expr, part: Expr, name: Symbol) -> Expr:
    if expr == part:
        return name
    if not _is_transparent(expr):
        return expr
    if _is_root(expr) and _is_root(part) and expr.base == part.base:
        return name**expr.exp.p
    if expr.is_Mul and part.is_Mul and set(part.args) <= set(expr.args):
        others = (factor for factor in expr.args if factor not in part.args)
        return Mul(name, *(_replaced(factor, part, name) for factor in others))
    return substitute(expr, {own: _replaced(own, part, name) for own in expr.args})


def _letters(definitions: dict[Symbol, Expr], taken: set[Symbol]) -> dict[Symbol, Symbol]:
    """Choose a letter for each new name by the kind of its part, numbered if it has several."""
    kinds: dict[str, list[Symbol]] = {}
    for name, part in definitions.items():
        if name not in taken:
            kinds.setdefault(_stems(part), []).append(name)
    letters: dict[Symbol, Symbol] = {}
    for stems, names in kinds.items():
        stem = unused_stem(stems, [*taken, *letters.values()])
        letters |= zip(names, numbered(stem, len(names)) if len(names) > 1 else [Symbol(stem)])
    return letters


def _stems(part: Expr) -> str:
    if any(map(_is_root, Mul.make_args(part))):
        return "rRw"
    if isinstance(part, sympy.log):
        return "Llg"
    is_count = any(isinstance(term, StepFunction) for term in sympy.Add.make_args(part))
    return "kKj" if is_count else "cuv"

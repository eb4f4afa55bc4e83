"""Find the cases of a problem that are mirror images of each other, so that one is worked."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from .._documents import Cell, listed, say
from .._exact.quantities import to_expr
from .._solvers.spec import ProblemSpec
from ..distributions.family import Family

MAX_SIZE = 60  # operations in a density that is still quick to multiply out


class Symmetry(NamedTuple):
    """A change of the symbols that leaves the problem as it was, and the instruction to make it."""

    change: dict[Symbol, Expr]
    words: Cell

    def maps(self, source: Boolean, image: Boolean) -> bool:
        """Whether the change turns one case's condition into another's."""
        return _canonical(source, self.change) == _canonical(image, {})


def symmetries(spec: ProblemSpec) -> list[Symmetry]:
    """Return the exchange of two classes and the reflection of the line, where these hold."""
    return [*_exchange(spec), *_reflection(spec)]


def _exchange(spec: ProblemSpec) -> Iterator[Symmetry]:
    if len(spec.classes) != 2 or spec.costs.loss is not None:
        return
    first, second = spec.classes
    if not (
        isinstance(first, Family) and isinstance(second, Family) and type(first) is type(second)
    ):
        return
    ours, theirs = ((*law.parameters, to_expr(q)) for law, q in zip((first, second), spec.priors))
    pairs = (*zip(ours, theirs), *zip(theirs, ours))
    change = {old: new for old, new in pairs if old.is_Symbol and old != new}
    unchanged = (sympy.expand(old.xreplace(change) - new) == 0 for old, new in pairs)
    if not change or not all(unchanged) or spec.costs.free_symbols & change.keys():
        return
    steps: list[Cell] = []
    for index, (old, new) in enumerate(change.items()):
        if not new.is_Symbol:
            steps.append(say("replace %s by %s", old, new))
        elif new not in list(change)[:index]:
            steps.append(say("swap %s with %s", old, new))
    yield Symmetry(change, ["exchange the two classes; that is, ", *listed(steps)])


def _reflection(spec: ProblemSpec) -> Iterator[Symmetry]:
    x = spec.variables[0]
    densities = [law.density(x) for law in spec.classes]
    if spec.classes[0].discrete or any(sympy.count_ops(f) > MAX_SIZE for f in densities):
        return
    limited = (constraint[0] for law in spec.classes for constraint in law.constraints())
    fixed = sympy.Tuple(*limited, *map(to_expr, spec.priors)).free_symbols | spec.costs.free_symbols
    locations = sorted(spec.free_symbols - fixed, key=str)
    change = {s: -s for s in locations if not (s.is_nonnegative or s.is_nonpositive)}
    mirrored = (_unsigned(f.xreplace(change | {x: -x})) == _unsigned(f) for f in densities)
    if change and all(mirrored):
        steps = [say("%s by %s", old, new) for old, new in {x: -x, **change}.items()]
        yield Symmetry(change, ["reflect the line; that is, replace ", *listed(steps)])


def _unsigned(density: Expr) -> Expr:
    """Multiply out each square, so that (a − x)² and (x − a)² look alike."""
    return density.replace(lambda part: part.is_Pow and part.exp == 2, sympy.expand)


def _canonical(condition: Boolean, change: dict[Symbol, Expr]) -> object:
    """Return a value that is equal for conditions that differ only in how they are written."""
    if isinstance(condition, sympy.And | sympy.Or):
        return type(condition), frozenset(_canonical(part, change) for part in condition.args)
    if not condition.is_Relational:
        return condition
    is_order = not isinstance(condition, sympy.Eq | sympy.Ne)
    gap = condition.gts - condition.lts if is_order else condition.lhs - condition.rhs
    gap = sympy.expand(sympy.expand_log(gap.doit().xreplace(change), force=True))
    if is_order:
        return "=" in condition.rel_op, gap
    return condition.rel_op, frozenset({gap, -gap})

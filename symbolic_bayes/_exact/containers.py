"""The outermost nodes of a result: one formula, a formula by cases, a tuple, and sets."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial, reduce
from typing import Protocol, Self

import sympy
from sympy import Basic, Expr, Interval, S, Symbol, Tuple
from sympy.printing.printer import Printer

from .cancellation_safe import CancellationSafe, ReadsDecimals, in_decimals, put
from .code import PrintsAsCode, checked_call
from .computed import NumericConstant
from .conditioning import may_cancel
from .conditions import STEP, closure, eventually, is_thin, settled
from .constants import NumericIntegral, is_unreal
from .internals import Node, imported_name, subs_within, unchecked, unchecked_union
from .prints_as import PrintsAs

_STOPS_A_LIMIT = S.NaN, S.Infinity, S.NegativeInfinity, S.ComplexInfinity


class Origin(Protocol):
    """The problem that a result came from. See ``_solvers/degenerate.py``."""

    def is_at_end(self, values: Mapping[Symbol, Expr]) -> bool:
        """Whether these values put a probability at 0 or 1."""

    def subs(self, plainly: Callable[[], Basic], put: Callable[[Expr], Expr]) -> Basic:
        """Return the result of a substitution."""

    def then(self, function: Callable[[Basic], Basic]) -> Self:
        """Return the origin of a function of the result."""

    def mark(self, formula: Basic) -> Basic:
        """Return a result that knows this origin."""


class HasOrigin(ReadsDecimals):
    """A result whose ``subs`` goes through its ``source``, if it has one."""

    args: tuple[Basic, ...]
    source: Origin | None = None

    def with_source(self, source: Origin | None) -> Self:
        """Return a copy that has a source."""
        return _restored(type(self), self.args, source)

    def __reduce_ex__(self: Basic, protocol: object) -> tuple[object, ...]:
        return _restored, (type(self), self.args, self.source)

    def subs(self, *arguments: object, **options: bool) -> Basic:
        arguments = tuple(list(part) if isinstance(part, Iterator) else part for part in arguments)
        if isinstance(self, Piecewise | ByCase):  # exact throughout, whichever symbol goes last
            arguments = tuple(map(in_decimals, arguments))
        plainly = partial(Basic.subs, self, *arguments, **options)
        if self.source is None:
            return plainly()
        return self.source.subs(plainly, lambda expr: expr.subs(*arguments, **options))


def _restored(kind: type[Node], arguments: tuple[Basic, ...], source: Origin | None) -> Node:
    result = unchecked(kind, *arguments)
    result.source = source
    return result


class StableResult(HasOrigin, CancellationSafe):
    """A formula with one case, held whole until all its symbols have values."""

    @classmethod
    def eval(cls, inner: Expr) -> Expr | None:
        if inner.is_number:
            is_defined = inner.is_finite is not False and not is_unreal(inner)
            return CancellationSafe(inner) if is_defined else inner
        if type(inner) is CancellationSafe:
            return cls(inner.plain())
        return inner if inner.is_Atom or isinstance(inner, StableResult) else None


def stable(result: Basic) -> Basic:
    """Return a formula, a tuple or a set, with each formula that may cancel held whole."""
    if result.is_Atom or isinstance(result, Piecewise | StableResult | ByCase):
        return result
    if isinstance(result, Points | Interval):
        return unchecked(type(result), *map(stable, result.args))
    if isinstance(result, sympy.Union):
        return union(map(stable, result.args))
    if not isinstance(result, Expr) or result.is_Matrix or result.is_Piecewise:
        return result
    return StableResult(result) if result.is_number or may_cancel(result) else result


def with_stable_constants(formula: Basic) -> Basic:
    """Hold whole each constant of a formula that cancels, and leave the rest as it is.

    >>> x, nearly_one = Symbol("x"), 1 + sympy.Rational(1, 10**40)
    >>> sympy.N(with_stable_constants(x + sympy.log(nearly_one)), 3)
    x + 1.0e-40
    """
    if not isinstance(formula, Expr) or formula.is_Matrix:
        return formula
    if formula.is_Piecewise:
        return in_each_case(with_stable_constants, formula)
    if formula.is_Mul:
        parts = list(formula.args)
    elif formula.is_number:  # the digits of a quadrature are dear, and may be few
        return formula if formula.has(NumericConstant, NumericIntegral) else stable(formula)
    elif formula.is_Add:
        constants, others = sympy.sift(formula.args, lambda part: part.is_number, binary=True)
        parts = [sympy.Add(*constants), *others]
    else:
        return formula
    held = list(map(with_stable_constants, parts))
    return formula if held == parts else formula.func(*held)


class Points(HasOrigin, Tuple):
    """A SymPy tuple on which ``N`` works.

    >>> sympy.N(Points(sympy.log(2), sympy.pi), 5)
    (0.69315, 3.1416)
    """

    def evalf(self, *digits: int, **options: object) -> "Points":
        return Points(*(point.evalf(*digits, **options) for point in self.args))

    n = evalf

    def __eq__(self, other: object) -> bool:
        """Compare with any tuple. One written by hand need not hold its formulas as ours do."""
        if isinstance(other, Points):
            return self.args == other.args
        bare = tuple(x.plain() if isinstance(x, StableResult) else x for x in self.args)
        return isinstance(other, tuple | Tuple) and tuple(other) in (self.args, bare)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Tuple.__hash__


class Piecewise(PrintsAs, HasOrigin, PrintsAsCode, sympy.Piecewise):
    """A formula by cases, which keeps its digits beside the edge of a case.

    A first case of NaN, for values out of range, is not printed.
    """

    _may_lose_digits = True

    def plain(self) -> Expr:
        cases = self.args[1:] if self.args[0].expr is S.NaN else self.args
        if len(cases) == 1 and cases[0].cond is S.true:
            return cases[0].expr
        return sympy.Piecewise(*cases, evaluate=False)

    def _eval_subs(self, old: Basic, new: Basic) -> Expr:
        new, cases = in_decimals(new), []
        for value, condition in self.args:
            condition = settled(subs_within(condition, old, new))
            if condition is not S.false:
                cases.append((put(value, old, new), condition))
            if condition is S.true:
                break
        if not cases:
            return S.NaN
        value, condition = cases[0]
        if condition is not S.true:
            return Piecewise(*cases, evaluate=False)
        return StableResult(value) if value.has(CancellationSafe) else stable(value)

    def _eval_derivative(self, x: Symbol) -> Expr:
        """Where a case holds at one value of x alone, its formula says nothing of the slope."""
        cases = [
            (S.NaN if value is S.NaN or is_thin(case, x) else value.diff(x), case)
            for value, case in self.args
        ]
        if cases[-1][1] is S.true:
            earlier = (case for value, case in cases[:-1] if case.has(x) and value is not S.NaN)
            edge = sympy.Or(*(closure(case, x) for case in earlier))
            if edge is S.true:
                cases[-1] = S.NaN, edge
            elif edge is not S.false:
                cases.insert(-1, (S.NaN, edge))
        return Piecewise(*cases, evaluate=False)

    def has(self, *patterns: object) -> bool:
        """Hide a case of NaN from ``limit``, which gives up on a formula with any of these."""
        if patterns == _STOPS_A_LIMIT:
            return any(value.has(*patterns) for value, _ in self.args if value is not S.NaN)
        return Basic.has(self, *patterns)

    def _eval_is_meromorphic(self, x: Symbol, point: Expr) -> None:
        """Say nothing, where SymPy would try to solve the conditions."""

    def _beside(self, x: Symbol, point: Expr) -> Expr:
        """Return the case that holds at x = point, for every small ``STEP`` in the point."""
        for value, condition in self.args:
            holds = eventually(condition, x, point)
            if holds is S.true:
                return StableResult(value)
            if holds is not S.false:
                raise NotImplementedError(
                    f"which case holds depends on {holds}; give the other symbols values first"
                )
        return S.NaN

    def _eval_nseries(self, x: Symbol, n: int, logx: Expr | None, cdir: int = 0) -> Expr:
        return self._beside(x, -STEP if cdir == -1 else STEP)._eval_nseries(x, n, logx, cdir)

    def _eval_as_leading_term(self, x: Symbol, logx: Expr | None, cdir: int) -> Expr:
        value = self._beside(x, -STEP if cdir == -1 else STEP)
        return value.as_leading_term(x, logx=logx, cdir=cdir)

    def _eval_rewrite_as_tractable(
        self, *cases: Basic, limitvar: Symbol | None = None, **hints: object
    ) -> Expr:
        if limitvar is None or not self.has(limitvar):
            return self
        return self._beside(limitvar, 1 / STEP).rewrite("tractable", limitvar=limitvar)

    def _code(self, printer: Printer) -> str:
        return printer._print(sympy.Piecewise(*self.args, evaluate=False))

    def _numpycode(self, printer: Printer) -> str:
        if call := checked_call(self, printer):
            return call
        cases = ", ".join(_numpy_condition(case.to_nnf(False), printer) for _, case in self.args)
        values = ", ".join(printer._print(value) for value, _ in self.args)
        select = imported_name(printer, "numpy.select")
        return f"{select}([{cases}], [{values}], {printer._print(S.NaN)})"


def _numpy_condition(condition: Basic, printer: Printer) -> str:
    """Print a condition so that arrays and scalars can mix, which SymPy's own code refuses."""
    if not isinstance(condition, sympy.And | sympy.Or):
        return printer._print(condition)
    function = "numpy.logical_and" if isinstance(condition, sympy.And) else "numpy.logical_or"
    name = imported_name(printer, function)
    parts = (_numpy_condition(part, printer) for part in condition.args)
    return reduce(lambda first, second: f"{name}({first}, {second})", parts)


def in_each_case(function: Callable[[Expr], Expr], formula: Expr) -> Expr:
    """Apply a function, which brings no symbols of its own, to a formula or each of its cases."""
    if isinstance(formula, HasOrigin) and formula.source:
        source = formula.source.then(partial(in_each_case, function))
        return source.mark(in_each_case(function, formula.with_source(None)))
    if isinstance(formula, StableResult):
        return stable(function(formula.plain()))
    if not formula.is_Piecewise:
        return function(formula)
    cases = ((value if value is S.NaN else function(value), case) for value, case in formula.args)
    return formula.func(*cases, evaluate=False)


class ByCase(PrintsAs, HasOrigin, Basic):
    """Pairs of a tuple or set and a condition, like a ``Piecewise``. ``subs`` picks the case."""

    def __new__(cls, *pairs: tuple[Basic, Basic]) -> Basic:
        live = [Tuple(*pair) for pair in pairs if pair[1] is not S.false]
        chosen = [value for value, condition in live if condition is S.true]
        return stable(chosen[0]) if chosen else super().__new__(cls, *live)

    def _eval_subs(self, old: Basic, new: Basic) -> Basic:
        new = in_decimals(new)
        cases = ((value, settled(subs_within(case, old, new))) for value, case in self.args)
        return ByCase(
            *((subs_within(value, old, new), case) for value, case in cases if case is not S.false)
        )

    def evalf(self, *digits: int, **options: object) -> Basic:
        if values := options.pop("subs", None):
            return self.subs(values).evalf(*digits, **options)
        return ByCase(*((value.evalf(*digits, **options), case) for value, case in self.args))

    def _sympystr(self, printer: Printer) -> str:
        return "\n".join(
            f"{printer._print(value)} if {printer._print(case)}" for value, case in self.args
        )

    def _pythoncode(self, printer: Printer) -> str:
        """Print a choice among tuples of different lengths, which therefore takes scalars."""
        choices = ""
        for value, case in self.args:
            holds = Piecewise((S.One, case), (S.Zero, True), evaluate=False)
            choices += f"{printer._print(stable(value))} if {printer._print(holds)} == 1 else "
        return f"({choices}{printer._print(S.NaN)})"

    _numpycode = _mpmathcode = _pythoncode

    def plain(self) -> Expr:
        return sympy.Piecewise(*self.args, evaluate=False)


def interval(low: Expr, high: Expr, low_open: bool, high_open: bool) -> Interval:
    """Return an interval whose ends are known to be in order; SymPy's own check of that is slow."""
    left = S(low_open or low.is_infinite is True)
    right = S(high_open or high.is_infinite is True)
    return unchecked(Interval, low, high, left, right)


def union(parts: Iterable[sympy.Set]) -> sympy.Set:
    """Return the union of sets that are known to be apart, in the order given."""
    sets = list(parts)
    if len(sets) < 2:
        return sets[0] if sets else S.EmptySet
    return unchecked_union(sets)

"""Turn a tree of case splits into few cases with short conditions."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

import sympy
from sympy import Add, Basic, Expr, S
from sympy.logic.boolalg import Boolean

from ..cancellation_safe import CancellationSafe
from ..containers import ByCase, Piecewise, stable
from ..special import Tail
from ..stand_ins import ConditionSide, RealAbs, with_stand_ins
from ..tidying import factored, may_be_equal, replaced, tidy
from .linear import follows
from .polishing import polished
from .signs import ANY, NEGATIVE, POSITIVE, RELATIONS, ZERO, Signs, opposite
from .splitting import CaseSplit, solve_linear

Result = TypeVar("Result")
Other = TypeVar("Other")
_SIZE = sympy.Dummy(positive=True)  # stands for the absolute value of a question


def mapped(tree: Result | CaseSplit, function: Callable[[Result], Other]) -> Other | CaseSplit:
    """Apply a function to each result in a tree."""
    if not isinstance(tree, CaseSplit):
        return function(tree)
    branches = [(signs, mapped(branch, function)) for signs, branch in tree.branches]
    return CaseSplit(tree.question, branches)


def merged(
    tree: Result | CaseSplit, key: Callable[[Result], object] = lambda result: result
) -> Result | CaseSplit:
    """Join the branches of each split that say the same, in the part that ``key`` picks."""
    if not isinstance(tree, CaseSplit):
        return tree
    branches: list[tuple[Signs, Result | CaseSplit]] = []
    for signs, branch in sorted(tree.branches, key=lambda pair: pair[0] == ZERO):
        branch = merged(branch, key)
        for index, (others, other) in enumerate(branches):
            ours, theirs = mapped(branch, key), mapped(other, key)
            here = _narrowed(theirs, {tree.question: signs})
            is_covered = ours in (theirs, here)
            if is_covered or (signs == ZERO and _agree_at_zero(tree.question, ours, here)):
                branches[index] = signs | others, other
                break
            if _narrowed(ours, {tree.question: others}) == theirs:
                branches[index] = signs | others, branch
                break
        else:
            branches.append((signs, branch))
    return branches[0][1] if len(branches) == 1 else CaseSplit(tree.question, branches)


def _narrowed(tree: object, facts: dict[Expr, Signs]) -> object:
    """Go down a tree while the facts answer its questions, and those are defined everywhere."""
    if isinstance(tree, CaseSplit) and tree.question.is_polynomial():
        for signs, branch in tree.branches:
            if follows(tree.question, signs, facts):
                return _narrowed(branch, facts)
    return tree


@lru_cache(maxsize=4096)
def _canonical(expr: Basic) -> Basic:
    inner = expr.replace(
        lambda part: isinstance(part, Tail | sympy.exp), lambda f: f.func(*map(factored, f.args))
    )
    return factored(inner) if isinstance(inner, Expr) else inner


def _agree_at_zero(question: Expr, special: object, general: object) -> bool:
    """Whether a general result turns into the special one where the question is 0."""
    if isinstance(special, tuple) and isinstance(general, tuple) and len(special) == len(general):
        return all(a == b or _agree_at_zero(question, a, b) for a, b in zip(special, general))
    if not (isinstance(special, Expr) and isinstance(general, Expr)):
        return False
    solved = solve_linear(question) or _solve_for_logarithm(question)
    if solved is None:
        return False
    divisors = (part.base for part in general.atoms(sympy.Pow) if part.exp.is_negative)
    if any(factored(divisor.subs(*solved)) == 0 for divisor in divisors):
        return False
    try:
        first, second = general.subs(*solved), special.subs(*solved)
        return _canonical(first) == _canonical(second)
    except (TypeError, ValueError, sympy.PolynomialError):
        return False


def _solve_for_logarithm(question: Expr) -> tuple[Expr, Expr] | None:
    """Solve question = 0 for a logarithm, if it is a term with a number for its coefficient."""
    for term in Add.make_args(question):
        coefficient, logarithm = term.as_coeff_Mul()
        if isinstance(logarithm, sympy.log) and not logarithm.is_number:
            return logarithm, (term - question) / coefficient
    return None


def _folded(tree: Expr | CaseSplit) -> Expr | CaseSplit:
    """Merge, and write two sides of a split as one formula where Abs, Min or Max can say it."""
    if not isinstance(tree, CaseSplit):
        return tree
    branches = [(signs, _folded(branch)) for signs, branch in tree.branches]
    tree = merged(CaseSplit(tree.question, branches))
    if not isinstance(tree, CaseSplit):
        return tree
    by_sign = {signs - ZERO: (signs, branch) for signs, branch in tree.branches}
    if POSITIVE not in by_sign or NEGATIVE not in by_sign:
        return tree
    (upper_signs, above), (lower_signs, below) = by_sign[POSITIVE], by_sign[NEGATIVE]
    both = _one_formula(tree.question, above, below)
    if both is None:
        return tree
    at_zero = [pair for pair in tree.branches if pair[0] == ZERO]
    return merged(CaseSplit(tree.question, [(upper_signs | lower_signs, both), *at_zero]))


def _one_formula(question: Expr, above: Expr | CaseSplit, below: Expr | CaseSplit) -> Expr | None:
    if isinstance(above, CaseSplit) or isinstance(below, CaseSplit) or S.NaN in (above, below):
        return None
    if not (above * below).has(Tail, CancellationSafe) and above * below != 0:
        top, bottom = sympy.fraction(factored(above / below))
        side = -1 if (top + bottom).is_negative else 1
        for u, v in ((above, below), (side * top, side * bottom)):
            if (slope := factored((u - v) / question)).is_number and slope != 0:
                extreme = sympy.Max if slope > 0 else sympy.Min
                return tidy(above / u) * extreme(polished(u), polished(v), evaluate=False)
    if len(above.atoms(Tail)) != len(below.atoms(Tail)):
        return None
    if not (solved := solve_linear(question - _SIZE, avoid=_SIZE)):
        return None
    symbol, value = solved
    rising = replaced(above, frozenset({(symbol, value)}))
    falling = replaced(below, frozenset({(symbol, value.xreplace({_SIZE: -_SIZE}))}))
    if not may_be_equal(rising, falling):
        return None
    rising = polished(rising)
    if _canonical(rising) != _canonical(polished(falling)):
        return None
    return rising.xreplace({_SIZE: RealAbs(question)})


@lru_cache(maxsize=4096)
def _condition(question: Expr, signs: Signs) -> Boolean:
    """Write a sign as a comparison; negative terms move across, unless there are functions."""
    constant, rest = tidy(question).as_coeff_Add()
    if rest.could_extract_minus_sign():
        constant, rest, signs = -constant, -rest, opposite(signs)
    if rest.is_Add and rest.has(sympy.Function):
        left, right = rest + constant, S.Zero
    else:
        moved = Add(*(term for term in Add.make_args(rest) if term.could_extract_minus_sign()))
        left, right = rest - moved, -moved - constant
    if left.is_Mul and right.is_number:
        coefficient, left = left.as_coeff_Mul()
        right /= coefficient
    sides = (ConditionSide(with_stand_ins(side)) for side in (left, right))
    return RELATIONS[signs](*sides, evaluate=False)


def leaves(
    tree: Result | CaseSplit, path: tuple[tuple[Expr, Signs], ...] = ()
) -> Iterator[tuple[Result, Boolean]]:
    """Yield each result with its condition. The conditions are exclusive and exhaustive."""
    if isinstance(tree, CaseSplit):
        for signs, branch in tree.branches:
            yield from leaves(branch, (*path, (tree.question, signs)))
        return
    known: dict[Expr, Signs] = {}
    for question, signs in path:
        if question.could_extract_minus_sign():
            question, signs = -question, opposite(signs)
        known[question] = known.get(question, ANY) & signs
    for question in list(known):
        others = {other: signs for other, signs in known.items() if other != question}
        if follows(question, known[question], others):
            del known[question]
    yield tree, sympy.And(*(_condition(*fact) for fact in known.items()))


def as_piecewise(tree: Expr | CaseSplit) -> Expr:
    """Return a tree of formulas as one formula, with Abs, Min or Max in place of some cases."""
    return stable(_by_leaves(_folded(tree), with_stand_ins))


def envelope_by_case(tree: Expr | CaseSplit) -> Expr:
    """Return a tree of envelopes, each a ``Piecewise`` in x, as one formula."""
    return _by_leaves(merged(tree), _with_safe_ends)


def _by_leaves(tree: Expr | CaseSplit, finish: Callable[[Expr], Expr]) -> Expr:
    *branches, (last, _) = ((finish(value), case) for value, case in leaves(tree))
    return Piecewise(*branches, (last, S.true), evaluate=False) if branches else last


def _with_safe_ends(envelope: Expr) -> Expr:
    """Keep ``subs`` from raising where the boundary of a case that does not hold is undefined."""
    envelope = with_stand_ins(envelope)
    if not isinstance(envelope, sympy.Piecewise):
        return envelope
    branches = []
    for value, end in envelope.args:
        if end.is_Relational and end.lhs.is_Symbol:
            end = end.func(end.lhs, ConditionSide(end.rhs), evaluate=False)
        branches.append((value, end))
    return Piecewise(*branches, evaluate=False)


def by_case(tree: Basic | CaseSplit) -> Basic:
    """Return a tree of tuples or sets as one object, which ``subs`` resolves."""
    return ByCase(*((with_stand_ins(value), case) for value, case in leaves(merged(tree))))

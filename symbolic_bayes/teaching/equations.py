"""How each kind of equation was solved, told from the record that its rule left."""

from collections.abc import Iterator, Sequence
from functools import singledispatch
from typing import NamedTuple

import sympy
from sympy import Expr, Mul, Symbol

from .._documents import Block, Cell, Formula, say
from .._exact.forms import power
from .._exact.quantities import INFINITY, ONE, ZERO, Value, sign, to_expr
from .._roots.bases import EXP_X
from .._roots.isolation import Isolated
from .._roots.lambert import Lambert
from .._roots.periodic import Periodic
from .._roots.polynomials import Algebraic, ConstantSign, Linear, Quadratic
from .._roots.products import Cleared
from .._roots.scanning import Scanned
from .._roots.steps import Stepped
from .._roots.substitution import Substituted
from .._roots.tables import Signs, restrict
from .._roots.terms import X
from .line_notation import LineNotation
from .notation import is_closed, upright, valued


class Working(NamedTuple):
    """The ``kind`` of an equation, the blocks that reduce it, and those that count its roots."""

    kind: str
    reduction: list[Block]
    outcome: list[Block]


def powers(coefficients: Sequence[Value], u: Expr, notation: LineNotation) -> list[Expr]:
    """Return the terms of a polynomial, from the highest."""
    terms = [
        notation.value(c) * u**k if k else notation.value(c) for k, c in enumerate(coefficients)
    ]
    return terms[::-1]


def _ratio(top: Value, bottom: Value, notation: LineNotation) -> Expr:
    """Return the quotient of two coefficients as one fraction."""
    quotient = notation.value(top) / sympy.together(notation.value(bottom))
    return upright(sympy.signsimp(quotient)) if notation.symbolic else quotient


@singledispatch
def working(rule: Signs, u: Symbol, notation: LineNotation) -> Working:
    """Return the working of a rule in the unknown ``u``, up to but without the roots themselves."""
    return Working("solved exactly", [], [])


def _restated(rule: Signs, u: Symbol, notation: LineNotation) -> list[Block]:
    """Return the polynomial equation that an outer rule led to."""
    match rule:
        case Linear():
            coefficients = [rule.offset, rule.slope]
        case Quadratic():
            coefficients = [rule.c, rule.b, rule.a]
        case Algebraic():
            coefficients = list(rule.coefficients)
        case _:
            return []
    return [Formula(powers(coefficients, u, notation), "=", 0)]


@working.register
def _constant(rule: ConstantSign, u: Symbol, notation: LineNotation) -> Working:
    words = (
        "The sign does not depend on " if rule.signs[0] else "The two sides are equal for every "
    )
    end = ", so there is no root." if rule.signs[0] else ". A tie goes to the earlier class."
    return Working("constant", [], [[words, u, end]])


@working.register
def _linear(rule: Linear, u: Symbol, notation: LineNotation) -> Working:
    return Working("linear", [], [["The equation is linear in ", u, ", so it has one root."]])


@working.register
def _quadratic(rule: Quadratic, u: Symbol, notation: LineNotation) -> Working:
    if to_expr(rule.b) == 0 and rule.points:
        square = valued(u**2, _ratio(-rule.c, rule.a, notation))
        count = "This is positive, so there are two roots, of opposite signs."
        return Working("quadratic", [say("There is no term in %s alone.", u), square], [count])
    (a, b, c), d = sympy.symbols(notation.alphabet.coefficients), notation.letter("D")
    discriminant = notation.value(rule.discriminant)
    discriminant = sympy.expand_mul(discriminant) if discriminant.is_number else discriminant
    words = "The equation is a quadratic. Write it as %s = 0; its discriminant is"
    value = valued(d, discriminant, by=["=", b**2 - 4 * a * c])
    reduction = [say(words, a * u**2 + b * u + c), value]
    if rule.points:
        words = "As %s > 0, there are two roots, (−%s ± %s)/(%s)."
        outcome = say(words, d, b, sympy.sqrt(d), 2 * a)
    elif notation.symbolic:
        outcome = ["As ", d, " ≤ 0, the sign never changes."]
    elif sign(rule.discriminant):
        outcome = ["As ", d, " < 0, there is no real root."]
    else:
        touch = _ratio(-rule.b, 2 * rule.a, notation)
        outcome = say(
            "The double root %s = %s is dropped: the curves touch there, and do not cross.",
            u,
            touch,
        )
    return Working("quadratic", reduction, [outcome])


@working.register
def _algebraic(rule: Algebraic, u: Symbol, notation: LineNotation) -> Working:
    degree, count = len(rule.coefficients) - 1, len(rule.points)
    words = f"This polynomial of degree {degree} changes sign at {count or 'none'} of its roots."
    if not all(is_closed(to_expr(point)) for point in rule.points):
        words += " They are algebraic numbers, which are isolated exactly and then refined."
    return Working(f"degree {degree}", [], [words])


@working.register
def _lambert(rule: Lambert, u: Symbol, notation: LineNotation) -> Working:
    z, w, rate = notation.letter("z"), notation.letter("w"), _ratio(rule.a, rule.b, notation)
    root = _ratio(rule.b, rule.a, notation) * sympy.LambertW(z)
    reduction = [
        say("The unknown %s stands both inside and outside a logarithm.", u),
        say(
            "Divide by the coefficient of %s, exponentiate, and multiply by %s.", sympy.log(u), rate
        ),
        Formula(rate * u * sympy.exp(rate * u), "=", z),
        valued(z, notation.value(rule.argument)),
        say("Lambert's function inverts %s, so %s = %s.", w * sympy.exp(w), u, root),
    ]
    outcome = {
        0: say("As %s ≤ −1/e, the least value of %s, the sign never changes.", z, w * sympy.exp(w)),
        1: say("As %s > 0, only the principal branch is real, and there is one root.", z),
        2: say("As −1/e < %s < 0, both real branches give a root.", z),
    }
    return Working("Lambert W", reduction, [outcome[len(rule.branches)]])


def _inner_roots(
    rule: Signs, u: Symbol, notation: LineNotation, low: Value, high: Value, reason: list[Cell]
) -> Iterator[Block]:
    kept = rule.points if isinstance(rule, Lambert) else restrict(rule, low, high).points
    for point in rule.points:
        dropped = not any(point is other for other in kept)
        yield valued(
            u, notation.exact(point), where=["(dropped: ", *reason, ")"] if dropped else None
        )


@working.register
def _substituted(rule: Substituted, u: Symbol, notation: LineNotation) -> Working:
    if rule.u == X and isinstance(rule.inner, Lambert):
        return working(rule.inner, u, notation)
    new, inner = notation.letter("u"), rule.inner
    if isinstance(inner, Linear):
        unknown = notation.written(rule.u)
        solved = valued(unknown, _ratio(-inner.offset, inner.slope, notation))
        back = ["Solve this for ", u, "."] if rule.points else ["No real ", u, " gives this value."]
        return Working("linear", [say("The equation is linear in %s.", unknown), solved], [back])
    kind, reduction, outcome = working(inner, new, notation)
    equation = _restated(inner, new, notation)
    if isinstance(inner, Lambert):
        terms = [
            notation.value(inner.a) * new,
            notation.value(inner.b) * sympy.log(new),
            notation.value(inner.c),
        ]
        equation = [Formula(terms, "=", 0)]
    low = -INFINITY if rule.power is None else ZERO
    outcome += _inner_roots(inner, new, notation, low, INFINITY, [new, " is positive"])
    if inner.points:
        outcome.append(
            ["Go back to ", u, "." if rule.points else ". No real value gives such a root."]
        )
    opening = say("Put %s = %s.", new, notation.written(rule.u))
    return Working(f"{kind}, by substitution", [opening, *equation, *reduction], outcome)


@working.register
def _cleared(rule: Cleared, u: Symbol, notation: LineNotation) -> Working:
    rename = {EXP_X: rule.inner.u} if isinstance(rule.inner, Substituted) else {}
    left, right = [], []
    for c, factors in rule.products:
        parts = (power(rename.get(base, base), sympy.Integer(n)) for base, n in factors.items())
        if to_expr(c).could_extract_minus_sign():
            right.append(notation.written(-to_expr(c) * Mul(*parts)))
        else:
            left.append(notation.written(to_expr(c) * Mul(*parts)))
    kind, reduction, outcome = working(rule.inner, u, notation)
    expanded = _restated(rule.inner, u, notation)
    blocks = [
        "Equate the two sides. Make the powers whole, and clear the denominators.",
        Formula(left, "=", right),
    ]
    return Working(
        kind, [*blocks, *(["Expand."] if expanded else []), *expanded, *reduction], outcome
    )


@working.register
def _periodic(rule: Periodic, u: Symbol, notation: LineNotation) -> Working:
    new = notation.letter("u")
    kind, reduction, outcome = working(rule.inner, new, notation)
    outcome += _inner_roots(rule.inner, new, notation, -ONE, ONE, ["a cosine never passes it"])
    if rule.points:
        outcome.append("Each value that is kept gives two roots a period.")
    opening = [
        say("Put %s = %s.", new, notation.written(rule.u)),
        *_restated(rule.inner, new, notation),
    ]
    return Working(f"{kind} in a cosine", opening + reduction, outcome)


@working.register
def _stepped(rule: Stepped, u: Symbol, notation: LineNotation) -> Working:
    h = notation.function("h").func
    top, bottom = (
        Mul(*(to_expr(a) + to_expr(b) * u for a, b in lines)) for lines in (rule.above, rule.below)
    )
    step = sympy.log(
        Mul(notation.value(rule.rate), top / bottom, evaluate=top == bottom), evaluate=False
    )
    turns = " and ".join(map(str, rule.turns))
    shape = f"turns only at {turns}" if turns else "never turns"
    changes = " and ".join(
        f"between {k} and {k + 1}" for k in (sympy.floor(to_expr(p)) for p in rule.points)
    )
    found = (
        f"Halving finds that the sign changes {changes}." if changes else "Its sign never changes."
    )
    reduction = [
        "Most of each factorial cancels between neighbours.",
        Formula(h(u + 1) - h(u), "=", step),
    ]
    words = f"A step is upwards where this fraction exceeds 1, so the sequence {shape}. {found}"
    return Working("successive ratios", reduction, [words])


@working.register
def _isolated(rule: Isolated, u: Symbol, notation: LineNotation) -> Working:
    count = len(rule.points)
    found = {0: "never changes", 1: "changes once"}.get(count, f"changes {count} times")
    partly = "in the range searched; what lies beyond has too little mass to matter"
    scope = partly if rule.unsearched else "in all"
    refined = " Each root is then narrowed to any precision." if count else ""
    known = count and all(is_closed(to_expr(point)) for point in rule.points[:2])
    opening = "" if known else "No rule gives a closed form. "
    method = "Rolle's theorem" if rule.by_rolle else "Bisection"
    words = f"{opening}{method} in interval arithmetic proves that the sign {found} {scope}."
    return Working("isolated roots", [], [words if known else words + refined])


@working.register
def _scanned(rule: Scanned, u: Symbol, notation: LineNotation) -> Working:
    words = (
        "A density has no formula, so the roots are found by a fine scan, and then refined. "
        "They are not proved to be all."
    )
    return Working("scanned", [], [words])

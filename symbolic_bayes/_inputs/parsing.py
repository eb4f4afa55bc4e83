"""Read mathematics in Python or Maple syntax. The text is never passed to ``eval``."""

import operator
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from difflib import get_close_matches
from typing import Any, NoReturn

import sympy
from sympy import Expr, Rational, S

from .._exact.forms import power
from .._numerics import arb, enclose, precision
from ..errors import InvalidInput
from .vocabulary import CONSTANTS, FUNCTIONS

MAX_LENGTH = 200_000
MAX_DEPTH = 50
MAX_EXPONENT = 10**6
MAX_DECIMAL_PLACES = 4000

TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"|(?:(?:np|numpy|math|sp|sympy|sb)\.)?(?P<name>[^\W\d]\w*)|(?P<mark>\*\*|[<>=!]=|<>|\S))"
)
TYPOGRAPHY = str.maketrans(
    {
        "−": "-",
        "–": "-",
        "×": "*",
        "·": "*",
        "⋅": "*",
        "÷": "/",
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "∞": " oo ",
    }
    | {"²": "^2", "³": "^3", "√": " sqrt", "\ufeff": "", "\u200b": ""}
)
# Maple's "> g1 := x -> ...; # a comment" around the formula itself
DRESSING = re.compile(
    r"^[\s>]*(?:\w+(?:\[\d+\])?(?:\([\w, ]+\))?\s*:=)?\s*(?:(?:\w+|\([\w, ]+\))\s*->)?|#.*"
)
COMPARISONS = {
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
    **dict.fromkeys(["=", "=="], sympy.Eq),
    **dict.fromkeys(["<>", "!="], sympy.Ne),
}


def decimal_fraction(number: Decimal) -> Rational:
    """Return a finite decimal as a fraction."""
    if max(abs(number.adjusted()), len(number.as_tuple().digits)) > MAX_DECIMAL_PLACES:
        raise InvalidInput(
            f"{number:.3e} has more than {MAX_DECIMAL_PLACES} places; rescale or round it"
        )
    return Rational(*number.as_integer_ratio())


def parse(
    text: str,
    constructors: Mapping[str, Callable[..., Any]] | None = None,
    symbols: Mapping[str, sympy.Symbol] | None = None,
) -> Any:
    """Return the SymPy expression, condition or list that ``text`` spells.

    ``constructors`` names further calls, such as families of densities. One counts where it is the
    whole text, an item of a list, or an argument of another.

    >>> parse("piecewise(0 < x and x < 1, 2*x^3/GAMMA(3))")
    Piecewise((x**3, (x > 0) & (x < 1)), (0, True))
    """
    if len(text) > MAX_LENGTH:
        raise InvalidInput(
            f"the text has {len(text)} characters, and the limit is {MAX_LENGTH}; use SymPy"
        )
    parser = _Parser(
        DRESSING.sub("", text.translate(TYPOGRAPHY).replace("`if`", "ifelse"))
        .rstrip()
        .rstrip(";:"),
        constructors or {},
    )
    parser.symbols = symbols or {}
    try:
        result = parser.item()
    except InvalidInput:
        raise
    except (
        TypeError,
        ValueError,
        AttributeError,
        IndexError,
        ArithmeticError,
        NotImplementedError,
    ) as error:
        parser.fail(f"the parts do not fit together ({' '.join(str(error).split())[:120]})")
    parser.expect("")
    return result


class _Parser:
    """Recursive descent, from the loosest operator to the tightest."""

    symbols: Mapping[str, sympy.Symbol]

    def __init__(self, text: str, constructors: Mapping[str, Callable[..., Any]]) -> None:
        self.text, self.constructors, self.place, self.depth = text, constructors, 0, 0
        found = TOKEN.finditer(text.rstrip())
        self.tokens = [(m.lastgroup, m[m.lastgroup or 0], m.end()) for m in found] + [
            (None, "", len(text))
        ] * 2

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.place + ahead][1]

    def take(self, *marks: str) -> str:
        """Pass and return the next token if it is one of ``marks``; return "" if not."""
        if (token := self.peek()) not in marks:
            return ""
        self.place += 1
        return token

    def fail(self, cause: str) -> NoReturn:
        end = self.tokens[min(self.place, len(self.tokens) - 1)][2]
        raise InvalidInput(
            f"cannot read {self.text[max(0, end - 40) : end + 20].strip()!r}: {cause}"
        )

    def expect(self, mark: str) -> None:
        kind, token, _ = self.tokens[self.place]
        if token == mark:
            self.place += 1
        elif kind in ("name", "number") or token == "(":
            self.fail(f"an operator is missing before {token!r}; write a product with *")
        elif token == ",":
            self.fail("a comma is out of place; write decimals with a point")
        else:
            self.fail(
                f"expected {repr(mark) if mark else 'the end'}, not {repr(token) if token else 'the end'}"
            )

    def nested(self, read: Callable[[], Any]) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(f"it is nested more than {MAX_DEPTH} deep; flatten it")
        result = read()
        self.depth -= 1
        return result

    def item(self) -> Any:
        if self.take("["):
            return self.nested(lambda: self.items("]", self.item))
        if (
            self.peek(1) != "("
            or not (constructor := self.constructor())
            or not self.stands_alone()
        ):
            return self.condition()
        keywords = {}
        self.place += 2

        def argument() -> Any:
            if self.peek(1) != "=":
                return self.item()
            name, self.place = self.peek(), self.place + 2
            keywords[name] = self.item()
            return None

        arguments = self.nested(lambda: self.items(")", argument))
        return constructor(*(value for value in arguments if value is not None), **keywords)

    def constructor(self) -> Callable[..., Any] | None:
        """Return the constructor named here. Its case matters only beside a function such as gamma."""
        if (lower := self.peek().lower()) in FUNCTIONS:
            return self.constructors.get(self.peek())
        return next(
            (found for name, found in self.constructors.items() if name.lower() == lower), None
        )

    def stands_alone(self) -> bool:
        """Whether nothing is done with the call that starts here, as is with the function in Beta(2, 3)*x."""
        depth = 0
        for place in range(self.place + 1, len(self.tokens) - 1):
            depth += {"(": 1, ")": -1}.get(self.tokens[place][1], 0)
            if not depth:
                return self.tokens[place + 1][1] in ("", ",", "]", ")")
        return True

    def items(self, closer: str, read: Callable[[], Any]) -> list[Any]:
        found = []
        while self.peek() != closer:
            found.append(read())
            if not self.take(","):
                break
        self.expect(closer)
        return found

    def condition(self) -> Any:
        alternatives = [[self.comparison()]]
        while joint := self.take("or", "|", "and", "&"):
            if joint in ("or", "|"):
                alternatives.append([])
            alternatives[-1].append(self.comparison())
        if len(alternatives) == len(alternatives[0]) == 1:
            return alternatives[0][0]
        return sympy.Or(*(sympy.And(*parts) for parts in alternatives))

    def comparison(self) -> Any:
        if self.take("not", "~"):
            return sympy.Not(self.nested(self.comparison))
        left, chain = self.sum(), []
        while mark := self.take(*COMPARISONS):
            chain.append(COMPARISONS[mark](left, left := self.sum()))
        return sympy.And(*chain) if chain else left

    def sum(self) -> Any:
        terms = [self.product()]
        while self.peek() in ("+", "-"):
            terms.append(self.product())
        return terms[0] if len(terms) == 1 else sympy.Add(*map(self.operand, terms))

    def product(self) -> Any:
        factors = [self.signed()]
        while mark := self.take("*", "/"):
            factor = self.operand(self.signed())
            factors.append(factor if mark == "*" else self.checked(1 / factor))
        return (
            factors[0]
            if len(factors) == 1
            else self.checked(sympy.Mul(*map(self.operand, factors)))
        )

    def signed(self) -> Any:
        if mark := self.take("+", "-"):
            return (operator.neg if mark == "-" else operator.pos)(
                self.operand(self.nested(self.signed))
            )
        base = self.atom()
        if self.take("!"):
            base = self.checked(FUNCTIONS["factorial"](self.operand(base)))
        if not self.take("^", "**"):
            return base
        exponent = self.operand(self.nested(self.signed))
        if self.peek() == "!":
            self.fail("put brackets round a factorial of a factorial")
        if base == sympy.Symbol("e"):
            base = S.Exp1
        if (
            exponent.is_number
            and base is not S.Exp1
            and not abs(self.size(exponent)) < MAX_EXPONENT
        ):
            self.fail(f"an exponent is beyond the limit of {MAX_EXPONENT}; rescale the formula")
        return self.checked(power(self.operand(base), exponent))

    def atom(self) -> Any:
        kind, token, _ = self.tokens[self.place]
        if self.take("("):
            inside = self.nested(lambda: self.items(")", self.condition))
            return inside[0] if len(inside) == 1 else tuple(inside)
        if (
            kind not in ("number", "name")
            or token in ("and", "or", "not")
            or token.startswith("__")
        ):
            self.fail(
                f"expected a number, a name or a bracket, not {repr(token) if token else 'the end'}"
            )
        self.place += 1
        if kind == "number":
            return decimal_fraction(Decimal(token))
        if token in self.symbols and self.peek() not in ("(", "["):
            return self.symbols[token]
        if token in CONSTANTS:
            return CONSTANTS[token]
        if self.peek() == "[" and self.peek(1).isdecimal() and self.peek(2) == "]":  # Maple's mu[1]
            token, self.place = token + self.peek(1), self.place + 3
        if not self.take("("):
            return sympy.Symbol(token)
        if token.lower() not in FUNCTIONS:
            if token in self.constructors:
                self.fail(f"{token}(...) is a class, not a formula; combine classes with Mixture")
            names = {name.lower(): name for name in (*FUNCTIONS, *self.constructors)}
            near = get_close_matches(token.lower(), names, 1, 0.75)
            cure = f"write {names[near[0]]} if you mean that" if near else "check its spelling"
            self.fail(
                f"{token} is not a known function; {cure}, or write a product as {token}*(...)"
            )
        arguments = self.nested(lambda: self.items(")", self.condition))
        if token.lower() == "lambertw" and len(arguments) == 2 and arguments[0] in (0, -1):
            arguments.reverse()  # Maple puts the branch first
        return self.checked(FUNCTIONS[token.lower()](*arguments))

    def operand(self, value: Any) -> Expr:
        if isinstance(value, tuple):
            self.fail("a comma is out of place; write decimals with a point")
        if not isinstance(value, Expr):
            self.fail(
                f"{value} is a condition, not a number; put it in piecewise(condition, value)"
            )
        return value

    @staticmethod
    def size(constant: Expr) -> arb:
        with precision(256):
            return enclose(constant)

    def checked(self, value: Any) -> Any:
        """Refuse a constant that is undefined, or so large that SymPy would hang on it."""
        if (
            isinstance(value, Expr)
            and value.is_number
            and value not in (S.Infinity, S.NegativeInfinity)
        ):
            size = abs(self.size(value))
            if not size.is_finite() or size.log() > 10**9 or size.log() < -(10**15):
                self.fail("a constant in it is undefined, not real, or too large; check it")
        return value

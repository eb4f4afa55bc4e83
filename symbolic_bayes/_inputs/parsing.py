"""Read mathematics in Python or Maple syntax. The text is never passed to ``eval``."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from difflib import get_close_matches
from typing import NoReturn, TypeVar

import sympy
from sympy import Expr, Rational, S, Symbol

from .._exact.forms import build, power
from .._numerics import arb, enclose, precision
from ..errors import InvalidInput, Undecided
from .numbers import decimal_fraction
from .tokens import COMMA_OUT_OF_PLACE, ROOTS, Cursor, Token
from .vocabulary import (
    AMBIGUOUS_CALLS,
    AMBIGUOUS_E,
    CONSTANTS,
    MODULE_CONSTANTS,
    function_named,
    function_names,
)

MAX_DEPTH = 50  # of brackets: well within Python's limit on recursion
GREEK_FUNCTIONS = {"beta", "gamma", "phi", "psi", "zeta"}
MAX_EXPONENT = 10**6
LOG_SIZES = -(10**15), 10**9  # SymPy hangs on a constant whose logarithm is outside these

# Maple's "> g1 := x -> " before the formula itself
HEADING = re.compile(
    r"^[\s>]*(?:\w+(?:\[\d+\])?(?:\([\w, ]+\))?\s*:=)?\s*(?:(?:\w+|\([\w, ]+\))\s*(?:->|→))?"
)
COMPARISONS = {
    **{"<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge},
    **dict.fromkeys(["=", "=="], sympy.Eq),
    **dict.fromkeys(["<>", "!="], sympy.Ne),
}
Item = TypeVar("Item")


def parse(text: str, symbols: Mapping[str, Symbol] | None = None) -> object:
    """Return the SymPy expression, the condition or the list that ``text`` spells.

    A name in ``symbols`` stands for that symbol, even if it is E or pi.

    >>> parse("piecewise(0 < x and x < 1, 2*x^3/GAMMA(3))")
    Piecewise((x**3, (x > 0) & (x < 1)), (0, True))
    """
    return Parser.read(text, symbols)


class Parser(Cursor):
    """Recursive descent, from the loosest operator to the tightest."""

    def __init__(self, text: str, symbols: Mapping[str, Symbol] | None = None) -> None:
        super().__init__(text.replace("`if`", "ifelse"))
        self.symbols = symbols or {}
        self.depth = 0
        self.spellings: dict[str, str] = {}  # how each name was first written: q1 or q[1]

    @classmethod
    def read(cls, text: str, symbols: Mapping[str, Symbol] | None) -> object:
        """Return the one item that a whole text spells."""
        parser = cls(HEADING.sub("", text.lstrip("\ufeff")), symbols)
        with parser.refusing_misfits():
            result = parser.item()
        while parser.take(";", ":"):
            pass
        parser.expect("")
        return result

    @contextmanager
    def refusing_misfits(self) -> Iterator[None]:
        """Turn SymPy's complaints about the arguments of a call into a refusal of the text."""
        try:
            yield
        except (InvalidInput, Undecided):
            raise
        except (
            TypeError,
            ValueError,
            AttributeError,
            IndexError,
            ArithmeticError,
            NotImplementedError,
        ) as error:
            self.fail(f"the parts do not fit together ({' '.join(str(error).split())[:120]})")

    def nested(self, read: Callable[[], Item]) -> Item:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(f"it is nested more than {MAX_DEPTH} deep; flatten it")
        result = read()
        self.depth -= 1
        return result

    def items(self, closer: str, read: Callable[[], Item]) -> list[Item]:
        """Read what is separated by commas, up to and including a closing bracket."""
        found = []
        while self.peek() != closer:
            found.append(self.nested(read))
            if not self.take(","):
                break
        self.expect(closer)
        return found

    def item(self) -> object:
        """Read a list, a condition or a formula."""
        return self.items("]", self.item) if self.take("[") else self.condition()

    def condition(self) -> object:
        alternatives = [self._conjunction()]
        while self.take("or", "|", "||"):
            alternatives.append(self._conjunction())
        return alternatives[0] if len(alternatives) == 1 else sympy.Or(*alternatives)

    def _conjunction(self) -> object:
        parts = [self._comparison()]
        while self.take("and", "&", "&&"):
            parts.append(self._comparison())
        return parts[0] if len(parts) == 1 else sympy.And(*parts)

    def _comparison(self) -> object:
        if self.take("not", "~"):
            return sympy.Not(self.nested(self._comparison))
        left, chain = self._sum(), []
        while mark := self.take(*COMPARISONS):
            right = self._sum()
            chain.append(COMPARISONS[mark](self.operand(left), self.operand(right)))
            left = right
        return sympy.And(*chain) if chain else left

    def _sum(self) -> object:
        terms = [self._product()]
        while self.peek() in ("+", "-"):
            terms.append(self._product())
        return terms[0] if len(terms) == 1 else build(sympy.Add, *map(self.operand, terms))

    def _product(self) -> object:
        factors, mark = [], "*"
        while mark:
            start = self.position
            factor = self._signed()
            factors.append(factor if mark == "*" else self._reciprocal(factor))
            mark = "*" if mark == "*" and self._is_coefficient(start) else self.take("*", "/")
        if len(factors) == 1:
            return factors[0]
        return self._checked(build(sympy.Mul, *map(self.operand, factors)))

    def _reciprocal(self, divisor: object) -> Expr:
        """Invert factor by factor: SymPy would first study the sign of the whole product."""
        factors = sympy.Mul.make_args(self.operand(divisor))
        return self._checked(build(sympy.Mul, *(1 / factor for factor in factors)))

    def _is_coefficient(self, start: int) -> bool:
        """Whether the one number or name since ``start`` multiplies what follows, as in 2π or σ√2.

        Nothing longer does, nor does a divisor: √2π and 1/2π are written for either meaning.
        """
        read = [token for token in self.tokens[start : self.position] if token.text not in "+-"]
        if len(read) != 1:
            return False
        return self.peek() in ROOTS or (self.peek() == "π" and read[0].kind == "number")

    def _signed(self) -> object:
        if mark := self.take("+", "-"):
            operand = self.operand(self.nested(self._signed))
            return -operand if mark == "-" else operand
        if mark := self.take(*ROOTS):
            root = power(self.operand(self.nested(self.atom)), Rational(1, ROOTS[mark]))
            if self.peek() in ("^", "**", "!"):
                self.fail("it is unclear how far the root reaches; use brackets")
            return self._checked(root)
        if self._takes_euler_base():
            return self._power(S.Exp1)
        base = self.atom()
        if self.take("!"):
            base = self._checked(build(sympy.factorial, self.operand(base)))
        return self._power(self.operand(base)) if self.take("^", "**") else base

    def _takes_euler_base(self) -> bool:
        """Pass the e^ or E^ of an exponential. E^2 is left, as it may be an energy squared."""
        name = self.peek()
        if name not in ("e", "E") or self.peek(1) not in ("^", "**") or self.is_defined(name):
            return False
        end = self.after_brackets(3 if self.peek(2) in ("+", "-") else 2)
        exponent = self.tokens[self.position + 2 : self.position + end]
        marks = {part.text for part in exponent if part.kind != "number"}
        if name == "E" and marks <= set("(/)"):
            return False
        if name == "e" and marks <= set("(+-/)") and self._has_symbol_e():
            return False
        self.position += 2
        return True

    def _has_symbol_e(self) -> bool:
        """Whether e also stands without a power, as in (1 - e^2)/(1 + e*cos(x))."""
        following = [token.text for token in self.tokens[1:]] + [""]
        return any(
            token.text == "e" and not token.module and after not in ("^", "**", "[")
            for token, after in zip(self.tokens, following)
        )

    def _power(self, base: Expr) -> Expr:
        exponent = self.operand(self.nested(self._signed))
        if self.peek() == "!":
            self.fail("put brackets round a factorial of a factorial")
        if exponent.is_number and base is not S.Exp1 and not _size(exponent) < MAX_EXPONENT:
            self.fail(f"an exponent is beyond the limit of {MAX_EXPONENT}; rescale the formula")
        return self._checked(power(base, exponent))

    def atom(self) -> object:
        """Read a number, a name, a call, or something in brackets or bars."""
        if self.take("("):
            inside = self.items(")", self.condition)
            return inside[0] if len(inside) == 1 else tuple(inside)
        if self.take("|"):
            size = sympy.Abs(self.operand(self.nested(self._sum)))
            self.expect("|")
            return size
        token = self.token()
        is_keyword = token.text in ("and", "or", "not") or token.text.startswith("__")
        if token.kind not in ("number", "name") or is_keyword:
            self.fail(f"expected a number, a name or a bracket, not {token}")
        if token.kind == "number":
            self.position += 1
            number = decimal_fraction(Decimal(token.text))
            is_percentage = self.peek(1) in ("", *",])") and self.take("%")
            return number / 100 if is_percentage else number
        if function_named(token) and self._is_misapplied():
            self.fail(f"write {token.text}(...) with round brackets, and any power after them")
        token = self.subscripted()
        if token.text not in CONSTANTS and self.take("("):
            return self.call(token)
        return self.name(token)

    def _is_misapplied(self) -> bool:
        """Whether the name of a function comes next as in sin^2(x), or as in Sqrt[2].

        Names such as beta[1] and gamma[2] are more likely to be parameters.
        """
        if self.peek(1) in ("^", "**"):
            return self.peek(self.after_brackets(2)) == "("
        is_parameter = self.peek().lower() in GREEK_FUNCTIONS or self.is_defined(self.peek())
        return self.peek(1) == "[" and self.peek(self.after_brackets(1)) != "(" and not is_parameter

    def subscripted(self) -> Token:
        """Pass a name, and join a subscript to it: Maple's mu[1] is mu1, and log[10] is log10."""
        token = self.token()
        spelling = token.text
        self.position += 1
        if self.peek() == "[" and self.peek(1).isdecimal() and self.peek(2) == "]":
            spelling += f"[{self.peek(1)}]"
            token = token._replace(text=token.text + self.peek(1))
            self.position += 3
        earlier = self.spellings.setdefault(token.text, spelling)
        if earlier != spelling and not function_named(token):
            self.fail(f"{earlier} and {spelling} would be one name here; rename one of them")
        return token

    def is_defined(self, name: str) -> bool:
        """Whether the caller has given a name a meaning."""
        return name in self.symbols

    def name(self, token: Token) -> object:
        """Return what a name stands for."""
        name = token.text
        if token.module:
            if name not in MODULE_CONSTANTS:
                self.fail(f"{token.module}.{name} is not a known constant; write its value")
            return MODULE_CONSTANTS[name]
        if name in self.symbols:
            return self.symbols[name]
        if name in CONSTANTS:
            return CONSTANTS[name]
        if name == "E":
            self.fail(AMBIGUOUS_E)
        if name == "None" or not (name[0].isalpha() or name[0] == "_"):
            self.fail(f"{name} is neither a number nor a name")
        if re.search(r"π[^\W\d_₀-₉]|[^\W_]π", name):
            self.fail(f"{name} would be one symbol; write a product with *")
        return Symbol(name)

    def call(self, token: Token) -> object:
        """Read the arguments of a function, whose opening bracket is passed, and apply it."""
        if token.text in AMBIGUOUS_CALLS:
            self.fail(f"{token.text}(...) {AMBIGUOUS_CALLS[token.text]}")
        function = function_named(token)
        if function is None:
            self.refuse_function(token.text)
        arguments = self.items(")", self.condition)
        try:
            value = function(*arguments)
        except InvalidInput as error:
            self.fail(str(error))
        return self._checked(value)

    def refuse_function(self, name: str) -> NoReturn:
        """Refuse a call of an unknown name, and suggest a known one."""
        names = {known.lower(): known for known in self.known_calls()}
        near = get_close_matches(name.lower(), names, 1, 0.75)
        cure = f"write {names[near[0]]} if you mean that" if near else "check its spelling"
        self.fail(f"{name} is not a known function; {cure}, or write a product as {name}*(...)")

    def known_calls(self) -> list[str]:
        """Return every name that may be called."""
        return function_names()

    def operand(self, value: object) -> Expr:
        """Refuse what cannot be computed with."""
        if isinstance(value, tuple):
            self.fail(COMMA_OUT_OF_PLACE)
        if isinstance(value, sympy.logic.boolalg.Boolean) and not isinstance(value, Expr):
            self.fail(f"{value} is a condition, not a number; use piecewise(condition, value)")
        if not isinstance(value, Expr):
            self.fail(f"{value!s:.60} is not a number or a formula")
        return value

    def _checked(self, value: Expr) -> Expr:
        """Refuse a constant that is undefined, or so large that SymPy would hang on it."""
        if not isinstance(value, Expr) or value.is_Rational or not value.is_number:
            return value
        if value not in (S.Infinity, S.NegativeInfinity):
            size = _size(value)
            if not size.is_finite() or size.log() < LOG_SIZES[0] or size.log() > LOG_SIZES[1]:
                self.fail("a constant in it is undefined, not real, or too large; check it")
        return value


def _size(constant: Expr) -> arb:
    with precision(256):
        return abs(enclose(constant))

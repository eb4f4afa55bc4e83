"""Run the statements of a Maple worksheet. They are read by our own parser, never by Python."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import sympy
from sympy import Expr, Symbol

from .._exact.containers import with_stable_constants
from .._inputs.options import read_digits
from ..errors import InvalidInput, NoClosedForm, Undecided
from .expressions import (
    DEFAULT_DIGITS,
    ENDINGS,
    MAPLE_CONSTANTS,
    Arrow,
    Entries,
    MapleParser,
    Stored,
)

PROMPT = re.compile(r"^[ \t]*(?:\[?>[ \t]*)+(?![=])", re.MULTILINE)
BLOCK_COMMENT = re.compile(r"#.*|\(\*[\s\S]*?\*\)")
PACKAGE = re.compile(r"\bStatistics[ \t]*(?::-[ \t]*(\w+)|\[[ \t]*(\w+)[ \t]*\])")


def run_maple(text: str) -> list[object]:
    """Run Maple statements as they are typed, and return what Maple would show.

    It takes assignments, arrows, comments, ``restart``, ``Digits``, ``evalf``, ``unapply``,
    ``with(Statistics)``, ``PDF(law, x)``, and the procedures ``saiso`` and ``Nhandang``. Laws have
    Maple's parameters. Arithmetic is exact, and only what is shown is rounded.

    Parameters
    ----------
    text : str
        The statements, each ending in ``;`` or ``:``. They may have their ``>`` prompts.

    Returns
    -------
    list
        The value of each statement that ends in ``;``. ``restart`` and ``with`` have none.

    Raises
    ------
    InvalidInput
        For anything else. The message gives the line.

    Examples
    --------
    >>> import symbolic_bayes as sb
    >>> sb.run_maple('''
    ...     with(Statistics): Digits := 20:
    ...     g1 := x -> exp(-x^2/2)/sqrt(2*Pi)/2:
    ...     g2 := x -> PDF(Normal(2, 1), x)/2:
    ...     saiso([g1(x), g2(x)]);
    ... ''')
    [0.15865525393145705141]
    """
    if not isinstance(text, str):
        raise InvalidInput(f"give the worksheet as text, not {text!r:.60}; read a file first")
    return _Worksheet(_bare_statements(text)).shown_values()


def _bare_statements(text: str) -> str:
    """Remove prompts, comments and package prefixes, and keep every line at its number."""
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))
    text = BLOCK_COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    return PACKAGE.sub(lambda match: match[1] or match[2], PROMPT.sub("", text))


class _Worksheet(MapleParser):
    """Runs the statements in turn."""

    def shown_values(self) -> list[object]:
        values = []
        with self._giving_the_line(), self.refusing_misfits():
            while self.peek():
                stored = self._statement()
                self.require_ending()
                if self.peek() != ":" and stored is not None:
                    values.append(self._shown(*stored))
                self.position += 1
            self._read_unused_functions()
        return values

    def _read_unused_functions(self) -> None:
        """Read them while the names in them have their values, so that no mistake passes unseen."""
        for arrow in self.unread.copy():
            self._shown(arrow, None)

    @contextmanager
    def _giving_the_line(self) -> Iterator[None]:
        try:
            yield
        except (InvalidInput, NoClosedForm, Undecided) as error:
            line = self.text.count("\n", 0, self._last_read()) + 1
            raise type(error)(f"line {line}: {error}") from None

    def _last_read(self) -> int:
        """Return how far into the text the present statement has been read."""
        at_start = self.position == 0 or self.peek(-1) in (";", ":")
        return self.token(0 if at_start else -1).end

    def excerpt(self) -> str:
        """Quote only the line that a refusal names."""
        end = self._last_read()
        before = self.text[:end].rpartition("\n")[2]
        after = self.text[end:].partition("\n")[0]
        return (before[-60:] + after[:30]).strip()

    def _statement(self) -> Stored | None:
        self.shown_digits = None
        if self.peek() in (";", ":"):
            return None
        if self.take("restart"):
            self._read_unused_functions()
            self.assigned, self.spellings, self.digits = {}, {}, DEFAULT_DIGITS
            return None
        if self.take("with"):
            if not (self.take("(") and self.take("Statistics") and self.take(")")):
                self.fail("the only package here is Statistics; remove the others")
            return None
        target = self._target()
        stored = self._assign(*target) if target else Stored(self.item(), self.shown_digits)
        self.assigned["%"] = stored
        return stored

    def _target(self) -> tuple[str, tuple[str, ...]] | None:
        """Pass the left side of an assignment, and return its name and the x of g(x) := ..."""
        start = self.position
        if self.peek(1) == "[" and self.is_list(self.token()):
            if self.peek(self.after_brackets(1)) == ":=":
                self.fail("an entry of a list cannot be changed here; assign the whole list")
        elif self.token().kind == "name":
            name = self.subscripted().text
            parameters = self._names() if self.peek() == "(" else ()
            if parameters is not None and self.take(":="):
                return name, parameters
        self.position = start
        return None

    def _names(self) -> tuple[str, ...] | None:
        """Pass a name, or names in brackets; return None if something else comes."""
        in_brackets = self.take("(")
        names = []
        while self.token().kind == "name":
            names.append(self.peek())
            self.position += 1
            if not (in_brackets and self.take(",")):
                break
        return tuple(names) if names and (not in_brackets or self.take(")")) else None

    def _assign(self, name: str, parameters: tuple[str, ...]) -> Stored:
        if name in MAPLE_CONSTANTS:
            self.fail(f"{name} is a constant in Maple; choose another name")
        if [self.peek(ahead) for ahead in range(3)] == ["'", name, "'"]:  # Maple's way to unassign
            self.position += 3
            self.assigned.pop(name, None)
            return Stored(Symbol(name))
        value = self._arrow() or self.item()
        self.require_moderate(value)
        if parameters:
            value = sympy.Lambda(tuple(map(Symbol, parameters)), self.operand(value))
        if name == "Digits":
            self.digits = read_digits(value)
        else:
            self.assigned[name] = Stored(value, self.shown_digits)
        return Stored(value, self.shown_digits)

    def _arrow(self) -> Arrow | None:
        """Pass a function such as (x, y) -> ..., if one comes next, and leave its body unread."""
        start = self.position
        parameters = self._names()
        if not (parameters and self.take("->")):
            self.position = start
            return None
        arrow = Arrow(parameters, self.position)
        while self.peek() not in (*ENDINGS, ":="):
            self.position += 1
        self.unread.append(arrow)
        return arrow

    def _shown(self, value: object, digits: int | None) -> object:
        if isinstance(value, Arrow):
            variables = tuple(map(Symbol, value.parameters))
            body = self.apply(value, list(variables))
            return sympy.Lambda(variables, self.nested(lambda: self._shown(body, None)))
        if isinstance(value, Entries):
            return list(map(self._shown, value, value.digits))
        if digits and isinstance(value, Expr):
            return sympy.N(with_stable_constants(value), digits)
        return value

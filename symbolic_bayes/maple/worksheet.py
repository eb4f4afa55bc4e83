"""Run the statements of a Maple worksheet. They are read by our own parser, never by Python."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, NoReturn

import sympy
from sympy import Basic, Expr, S, Symbol

from .._exact.forms import MAX_DECIMAL_EXPONENT, height, substitute
from .._inputs.options import read_digits
from .._inputs.parsing import Parser
from .._inputs.tokens import Token
from ..distributions.univariate import Univariate
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem
from .laws import LAWS
from .procedures import Nhandang, g_max

DEFAULT_DIGITS = 15
MAX_CALLS = 10_000  # of the worksheet's own functions, whose nesting could otherwise take years
MAX_NODES = 20_000  # in one value, which each statement could otherwise double
LARGEST_NUMBER = 10**MAX_DECIMAL_EXPONENT
PROMPT = re.compile(r"^[ \t]*(?:\[?>[ \t]*)+(?![=])", re.MULTILINE)
BLOCK_COMMENT = re.compile(r"#.*|\(\*[\s\S]*?\*\)")
PACKAGE = re.compile(r"\bStatistics[ \t]*(?::-[ \t]*(\w+)|\[[ \t]*(\w+)[ \t]*\])")
ENDINGS = ";", ":", ""  # Maple too lets the last statement go without one
PROGRAMMING = {"proc", "module", "if", "for", "while", "do", "use", "read", "local", "try"}
MAPLE_CONSTANTS = {
    "Pi": S.Pi,
    "π": S.Pi,
    "gamma": S.EulerGamma,
    "infinity": S.Infinity,
    "true": S.true,
    "false": S.false,
}
NOT_CONSTANTS = {"pi": "Pi", "PI": "Pi", "e": "exp(1) or exp(x)"}


@dataclass(frozen=True)
class _Arrow:
    """A function such as x -> ..., whose ``body`` is the place of its first token.

    As in Maple, the body is read at each call, so it sees the values that names have then.
    """

    parameters: tuple[str, ...]
    body: int


class _Stored(NamedTuple):
    """An exact value, and the digits to show of it if Maple would hold it as a decimal."""

    value: object
    digits: int | None = None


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


class _Worksheet(Parser):
    """A parser that also remembers what has been assigned."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.calls = 0
        self.unread: list[_Arrow] = []
        self.arguments: dict[str, object] = {}  # those of the arrow that is being read
        self.shown_digits: int | None = None  # set once the statement's value is a decimal
        self.densities: dict[Expr, tuple[Univariate, Symbol]] = {}  # what PDF has returned
        self.assigned: dict[str, _Stored] = {}
        self.digits = DEFAULT_DIGITS

    # Statements

    def shown_values(self) -> list[object]:
        values = []
        with self._giving_the_line(), self.refusing_misfits():
            while self.peek():
                stored = self._statement()
                self._require_ending()
                if self.peek() != ":" and stored is not None:
                    values.append(self._shown(*stored))
                self.place += 1
            for arrow in self.unread.copy():  # so that no mistake passes unseen
                self._shown(arrow, None)
        return values

    @contextmanager
    def _giving_the_line(self) -> Iterator[None]:
        try:
            yield
        except (InvalidInput, NoClosedForm, Undecided) as error:
            at_start = self.place == 0 or self.peek(-1) in (";", ":")
            line = self.text.count("\n", 0, self.token(0 if at_start else -1).end) + 1
            raise type(error)(f"line {line}: {error}") from None

    def _require_ending(self) -> None:
        if self.peek() not in ENDINGS:
            self.fail(f"expected an operator, or ; or : to end the statement, not {self.token()}")

    def _statement(self) -> _Stored | None:
        self.shown_digits = None
        if self.peek() in (";", ":"):
            return None
        if self.take("restart"):
            self.assigned, self.digits = {}, DEFAULT_DIGITS
            return None
        if self.take("with"):
            if not (self.take("(") and self.take("Statistics") and self.take(")")):
                self.fail("the only package here is Statistics; remove the others")
            return None
        target = self._target()
        if target is None:
            stored = _Stored(self.item(), self.shown_digits)
        else:
            stored = self._assign(*target)
        self.assigned["%"] = stored
        return stored

    def _target(self) -> tuple[str, tuple[str, ...]] | None:
        """Pass the left side of an assignment, and return its name and the x of g(x) := ..."""
        start = self.place
        if self.token().kind == "name":
            name = self.subscripted().text
            parameters = self._names() if self.peek() == "(" else ()
            if parameters is not None and self.take(":="):
                return name, parameters
        self.place = start
        return None

    def _names(self) -> tuple[str, ...] | None:
        """Pass a name, or names in brackets; return None if something else comes."""
        in_brackets = self.take("(")
        names = []
        while self.token().kind == "name":
            names.append(self.peek())
            self.place += 1
            if not (in_brackets and self.take(",")):
                break
        return tuple(names) if names and (not in_brackets or self.take(")")) else None

    def _assign(self, name: str, parameters: tuple[str, ...]) -> _Stored:
        if name in MAPLE_CONSTANTS:
            self.fail(f"{name} is a constant in Maple; choose another name")
        if [self.peek(ahead) for ahead in range(3)] == ["'", name, "'"]:  # Maple's way to unassign
            self.place += 3
            self.assigned.pop(name, None)
            return _Stored(Symbol(name))
        value = self._arrow() or self.item()
        self._require_moderate(value)
        if parameters:
            value = sympy.Lambda(tuple(map(Symbol, parameters)), self.operand(value))
        if name == "Digits":
            self.digits = read_digits(value)
        else:
            self.assigned[name] = _Stored(value, self.shown_digits)
        return _Stored(value, self.shown_digits)

    def _arrow(self) -> _Arrow | None:
        """Pass a function such as (x, y) -> ..., if one comes next, and leave its body unread."""
        start = self.place
        parameters = self._names()
        if not (parameters and self.take("->")):
            self.place = start
            return None
        arrow = _Arrow(parameters, self.place)
        while self.peek() not in (*ENDINGS, ":="):
            self.place += 1
        self.unread.append(arrow)
        return arrow

    def _require_moderate(self, value: object) -> None:
        nodes = list(islice(sympy.preorder_traversal(value), MAX_NODES))
        if len(nodes) == MAX_NODES or (isinstance(value, Expr) and height(value) > LARGEST_NUMBER):
            self.fail("this value is too long to be written out; simplify it")

    def _shown(self, value: object, digits: int | None) -> object:
        if isinstance(value, _Arrow):
            variables = tuple(map(Symbol, value.parameters))
            return sympy.Lambda(variables, self._apply(value, list(variables)))
        if isinstance(value, list):
            return [self._shown(item, digits) for item in value]
        return sympy.N(value, digits) if digits and isinstance(value, Expr) else value

    # Names

    def is_defined(self, name: str) -> bool:
        return True  # so that e^x and E^x are powers of those names, as they are in Maple

    def atom(self) -> object:
        if self.peek() in PROGRAMMING:
            self.fail(
                f"{self.peek()} is Maple programming, which is not run; saiso and Nhandang are "
                "built in, so leave out their listings"
            )
        if "%" in self.assigned and self.take("%"):
            return self._recall("%")
        return super().atom()

    def name(self, token: Token) -> object:
        name = token.text
        if name in self.arguments:
            return self.arguments[name]
        if name in self.assigned:
            return self._recall(name)
        if name in MAPLE_CONSTANTS:
            return MAPLE_CONSTANTS[name]
        if name == "Digits":
            return S(self.digits)
        if name in NOT_CONSTANTS:
            self.fail(f"in Maple {name} is a plain symbol; write {NOT_CONSTANTS[name]}")
        if name == "I" or token.module:
            self.fail("this is not a real number of Maple's; choose another name")
        return Symbol(name)

    def _recall(self, name: str) -> object:
        """Return a stored value, with the values that its symbols have been given since."""
        value, digits = self.assigned[name]
        self.shown_digits = digits or self.shown_digits
        return self._up_to_date(value)

    def _up_to_date(self, value: object) -> object:
        if isinstance(value, list):
            return [self._up_to_date(item) for item in value]
        if not isinstance(value, Basic | Univariate):
            return value
        later = {
            symbol: self.operand(self.nested(lambda: self._recall(symbol.name)))  # noqa: B023
            for symbol in value.free_symbols
            if symbol.name in self.assigned
        }
        if not later:
            return value
        return value.substituted(later) if isinstance(value, Univariate) else substitute(value, later)

    # Calls

    def call(self, token: Token) -> object:
        name = token.text
        if name in self.assigned:
            return self._call_own(name, self.items(")", self.item))
        if re.fullmatch(r"evalf[0-9]*", name):  # evalf[5] arrives as evalf5
            return self._evalf(name.removeprefix("evalf"))
        if name in ("PDF", "ProbabilityDensityFunction", "ProbabilityFunction"):
            return self._density()
        if name == "saiso":
            return self._saiso()
        if name in ("RandomVariable", "Distribution"):
            law = self._law()
            self.expect(")")
            return law
        procedures: dict[str, Callable[..., object]] = {
            "Nhandang": Nhandang,
            "g_max": g_max,
            "unapply": lambda formula, *variables: sympy.Lambda(variables, self.operand(formula)),
        }
        if name in procedures:
            return procedures[name](*self.items(")", self.item))
        if name in LAWS and name != "Beta":  # that is also the beta function
            return self._construct(name)
        return super().call(token)

    def refuse_function(self, name: str) -> NoReturn:
        self.fail(
            f"{name} is not defined above, and is not one of the commands that are run here: "
            "saiso, Nhandang, evalf, unapply, PDF and the usual functions"
        )

    def _call_own(self, name: str, arguments: list[object]) -> object:
        function = self._recall(name)
        if isinstance(function, _Arrow) and len(arguments) == len(function.parameters):
            return self._apply(function, arguments)
        if isinstance(function, sympy.Lambda) and len(arguments) == len(function.variables):
            values = dict(zip(function.variables, map(self.operand, arguments)))
            return substitute(function.expr, values)
        if isinstance(function, _Arrow | sympy.Lambda):
            self.fail(f"{name} is called with {len(arguments)} arguments; see its definition")
        self.fail(f"{name} is not a function; leave out the brackets, or write {name} := x -> ...")

    def _apply(self, arrow: _Arrow, arguments: list[object]) -> object:
        self.calls += 1
        if arrow in self.unread:
            self.unread.remove(arrow)
        if self.calls > MAX_CALLS:
            self.fail(f"functions are called more than {MAX_CALLS:,} times; simplify them")
        place, outer = self.place, self.arguments
        self.place, self.arguments = arrow.body, dict(zip(arrow.parameters, arguments))
        value = self.nested(self.item)
        self._require_ending()
        self._require_moderate(value)
        self.place, self.arguments = place, outer
        return value

    def _evalf(self, index: str) -> object:
        value, *rest = self.items(")", self.item)
        if len(rest) > 1:
            self.fail("evalf takes a value and a number of digits")
        stated = rest[0] if rest else int(index or self.digits)
        self.shown_digits = read_digits(stated)
        return value

    def _law(self) -> Univariate:
        if self.peek() in LAWS and self.peek(1) == "(" and self.peek() not in self.assigned:
            name = self.peek()
            self.place += 2
            return self._construct(name)
        if self.peek(1) == "(" and self.peek() not in ("RandomVariable", "Distribution"):
            names = ", ".join(name for name in LAWS if not name.endswith("Distribution"))
            self.fail(f"{self.peek()} is not a law that is known here; those are {names}")
        law = self.nested(self.item)
        if not isinstance(law, Univariate):
            self.fail("expected a law such as Normal(0, 1), or a RandomVariable")
        return law

    def _construct(self, name: str) -> Univariate:
        return LAWS[name](*map(self.operand, self.items(")", self.item)))

    def _density(self) -> Expr:
        law = self._law()
        self.expect(",")
        point = self.operand(self.nested(self.item))
        self.expect(")")
        formula = law.density(point)
        if isinstance(point, Symbol):
            self.densities[formula] = law, point
        return formula

    def _saiso(self) -> Expr:
        weighted = self.nested(self.item)
        normalize = "".join(map(self.peek, range(4))).lower() == ",normalize=true"
        if normalize:
            self.place += 4
        if not isinstance(weighted, list) or not self.take(")"):
            self.fail("saiso takes one list, as in saiso([g1(x), g2(x)])")
        problem = self._problem([self.operand(item) for item in weighted], normalize)
        self.shown_digits = None if problem.parameters else self.digits
        return problem.error

    def _problem(self, weighted: list[Expr], normalize: bool) -> Problem:
        """Keep the laws themselves if each function is a multiple of one, as counts must be."""
        multiples = [self._as_multiple(formula) for formula in weighted]
        found = [multiple for multiple in multiples if multiple is not None]
        if len(found) == len(weighted) and len({x for _, _, x in found}) == 1:
            priors, laws, variables = zip(*found)
            return Problem(laws, priors, variables=variables[0], normalize=normalize)
        counts = [formula for formula, (law, _) in self.densities.items() if law.discrete]
        if any(formula.has(*counts) for formula in weighted):
            self.fail("with a discrete law, write each function as a prior times one PDF")
        return Problem.from_weighted(weighted, normalize)

    def _as_multiple(self, formula: Expr) -> tuple[Expr, Univariate, Symbol] | None:
        for density, (law, x) in self.densities.items():
            # SymPy would divide branch by branch, and so not cancel a Piecewise.
            masks = {part: sympy.Dummy() for part in density.atoms(sympy.Piecewise)}
            prior = formula.xreplace(masks) / density.xreplace(masks)
            if formula.has(x) and not prior.has(x, *masks.values()):
                return prior, law, x
        return None

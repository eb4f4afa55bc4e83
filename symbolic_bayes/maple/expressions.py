"""Read expressions by Maple's conventions, with the values that a worksheet has assigned."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple, NoReturn

import sympy
from sympy import Basic, Expr, S, Symbol

from .._exact.forms import MAX_DECIMAL_EXPONENT, height, substitute
from .._inputs.options import read_digits
from .._inputs.parsing import Parser
from .._inputs.symbols import COORDINATES
from .._inputs.tokens import Token
from ..distributions.univariate import Univariate
from ..problem import Problem
from .laws import LAWS
from .procedures import Nhandang, g_max

DEFAULT_DIGITS = 15
MAX_CALLS = 10_000  # of the worksheet's own functions, whose nesting could otherwise take years
MAX_NODES = 20_000  # in one value, which each statement could otherwise double
LARGEST_NUMBER = 10**MAX_DECIMAL_EXPONENT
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
class Arrow:
    """A function such as x -> ..., whose ``body`` is the place of its first token.

    As in Maple, the body is read at each call, so it sees the values that names have then.
    """

    parameters: tuple[str, ...]
    body: int


class Stored(NamedTuple):
    """An exact value, and the digits to show of it if Maple would hold it as a decimal."""

    value: object
    digits: int | None = None


class Entries(list[object]):
    """A list, and the digits to show of each of its entries."""

    def __init__(self, values: Iterable[object], digits: list[int | None]) -> None:
        super().__init__(values)
        self.digits = digits


def _with_digits(value: object, digits: int) -> object:
    """Return a value in which every entry of every list is to be shown to so many digits."""
    if not isinstance(value, Entries):
        return value
    return Entries((_with_digits(item, digits) for item in value), [digits] * len(value))


class MapleParser(Parser):
    """A parser that knows what has been assigned, and the commands of the paper."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.calls = 0
        self.unread: list[Arrow] = []
        self.arguments: dict[str, object] = {}  # those of the arrow that is being read
        self.shown_digits: int | None = None  # set once the statement's value is a decimal
        self.densities: dict[Expr, tuple[Univariate, Expr]] = {}  # each PDF's law and point
        self.assigned: dict[str, Stored] = {}
        self.digits = DEFAULT_DIGITS

    def require_ending(self) -> None:
        """Refuse whatever comes where a statement should end."""
        if self.peek() not in ENDINGS:
            self.fail(f"expected an operator, or ; or : to end the statement, not {self.token()}")

    def require_moderate(self, value: object) -> None:
        """Refuse a value so long that working with it would hang."""
        nodes = list(islice(sympy.preorder_traversal(value), MAX_NODES))
        if len(nodes) == MAX_NODES or (isinstance(value, Expr) and height(value) > LARGEST_NUMBER):
            self.fail("this value is too long to be written out; simplify it")

    def item(self) -> object:
        if not self.take("["):
            return self.condition()
        outer = self.shown_digits

        def entry() -> Stored:
            self.shown_digits = outer
            return Stored(self.item(), self.shown_digits)

        entries = self.items("]", entry)
        digits = [each.digits for each in entries]
        self.shown_digits = min(filter(None, digits), default=outer)  # for a result made of all
        return Entries((each.value for each in entries), digits)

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
        if self.peek(1) == "[" and self.is_list(self.token()):
            return self._entry()
        return super().atom()

    def is_list(self, token: Token) -> bool:
        """Whether a name stands for a list, so that q[1] is an entry and no name of its own."""
        stored = self.assigned.get(token.text, Stored(None))
        return isinstance(self.arguments.get(token.text, stored.value), list)

    def _entry(self) -> object:
        """Read q[2], or m[1][2]. Maple counts from 1, and back from -1."""
        outer = self.shown_digits
        value = self.name(self.token())
        self.position += 1
        while isinstance(value, Entries) and self.take("["):
            index = self.operand(self.nested(self.item))
            if not (index.is_Integer and 1 <= abs(index) <= len(value)):
                self.fail(f"the list has entries 1 to {len(value)}, and none at {index}")
            self.expect("]")
            place = index - 1 if index > 0 else index
            value, self.shown_digits = value[place], value.digits[place] or outer
        return value

    def operand(self, value: object) -> Expr:
        if isinstance(value, Arrow):
            self.fail("a function is named without its argument; write it as in g1(x)")
        return super().operand(value)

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
        if isinstance(value, Entries):
            outer, values, digits = self.shown_digits, [], []
            for item, own in zip(value, value.digits):
                self.shown_digits = own  # a symbol in the entry may since have become a decimal
                values.append(self._up_to_date(item))
                digits.append(self.shown_digits)
            self.shown_digits = min(filter(None, digits), default=outer)
            return Entries(values, digits)
        if not isinstance(value, Basic | Univariate):
            return value
        later = {
            symbol: self.operand(self.nested(partial(self._recall, symbol.name)))
            for symbol in value.free_symbols
            if symbol.name in self.assigned
        }
        if not later:
            return value
        if isinstance(value, Univariate):
            return value.substituted(later)
        return self._substituted(value, later)

    def _substituted(self, formula: Basic, values: dict[Symbol, Expr]) -> Basic:
        """Substitute, and follow each PDF in the formula, so that a count is still known as one."""
        for density in self.densities.keys() & sympy.preorder_traversal(formula):
            law, point = self.densities[density]
            point = substitute(point, values)
            if point.free_symbols:
                self.densities[substitute(density, values)] = law.substituted(values), point
        return substitute(formula, values)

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
        if isinstance(function, Arrow) and len(arguments) == len(function.parameters):
            return self.apply(function, arguments)
        if isinstance(function, sympy.Lambda) and len(arguments) == len(function.variables):
            values = dict(zip(function.variables, map(self.operand, arguments)))
            return self._substituted(function.expr, values)
        if isinstance(function, Arrow | sympy.Lambda):
            cause = f"is called with {len(arguments)} arguments; see its definition"
        else:
            cause = f"is not a function; leave out the brackets, or write {name} := x -> ..."
        return self.fail(f"{name} {cause}")

    def apply(self, arrow: Arrow, arguments: list[object]) -> object:
        """Read the body of a function with these arguments, and come back."""
        self.calls += 1
        if arrow in self.unread:
            self.unread.remove(arrow)
        if self.calls > MAX_CALLS:
            self.fail(f"functions are called more than {MAX_CALLS:,} times; simplify them")
        position, outer = self.position, self.arguments
        self.position, self.arguments = arrow.body, dict(zip(arrow.parameters, arguments))
        value = self.nested(self.item)
        self.require_ending()
        self.require_moderate(value)
        self.position, self.arguments = position, outer
        return value

    def _evalf(self, index: str) -> object:
        value, *rest = self.items(")", self.item)
        if len(rest) > 1:
            self.fail("evalf takes a value and a number of digits")
        stated = rest[0] if rest else int(index or self.digits)
        self.shown_digits = read_digits(stated)
        return _with_digits(value, self.shown_digits)

    def _law(self) -> Univariate:
        if self.peek() in LAWS and self.peek(1) == "(" and self.peek() not in self.assigned:
            name = self.peek()
            self.position += 2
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
        formula = law.pdf(point)
        if point.free_symbols:
            self.densities[formula] = law, point
        return formula

    def _saiso(self) -> Expr:
        weighted = self.nested(self.item)
        normalize = "".join(map(self.peek, range(4))).lower() == ",normalize=true"
        if normalize:
            self.position += 4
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
            self.fail("with a discrete law, write each function as a prior times one PDF(law, x)")
        return Problem.from_weighted(weighted, normalize)

    def _as_multiple(self, formula: Expr) -> tuple[Expr, Univariate, Symbol] | None:
        candidates = [(pdf, law, x) for pdf, (law, x) in self.densities.items() if x.is_Symbol]
        variables = [*map(Symbol, COORDINATES), *(x for _, _, x in candidates)]
        for density, law, x in candidates:
            # SymPy would divide branch by branch, and so not cancel a Piecewise.
            masks = {part: sympy.Dummy() for part in density.atoms(sympy.Piecewise)}
            prior = formula.xreplace(masks) / density.xreplace(masks)
            if formula.has(x) and not prior.has(*variables, *masks.values()):
                return prior, law, x
        return None

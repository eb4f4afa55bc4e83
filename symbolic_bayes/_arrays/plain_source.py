"""Write the steps of a tape as lines of Python, which run on floats and on arrays alike.

The source holds only numbered names and those of our own functions, and nothing of the user's.
"""

import math

import sympy
from sympy import Expr, S

from .._exact.forms import Exp
from .._exact.special import GammaP, GammaQ, Phi
from .._exact.stand_ins import Ceiling, Floor, Log, Power, RealAbs
from .inexact import Inexact
from .rounding import ROUNDING
from .tape import Tape, TapeStep

MAX_STEPS = 200  # the values of all steps are kept at once, and their errors found by recursion
MODERATE = 1e30  # products of constants within this factor of 1 stay doubles

EXPS, LOGS = (sympy.exp, Exp), (sympy.log, Log)
ABSOLUTES, POWERS = (sympy.Abs, RealAbs), (sympy.Pow, Power)
FLOORS, CEILINGS = (sympy.floor, Floor), (sympy.ceiling, Ceiling)
TAILS = Phi, GammaP, GammaQ
CALLS: dict[type, str] = {  # how each is spelt
    **dict.fromkeys(EXPS, "exp"),
    **dict.fromkeys(LOGS, "log"),
    **dict.fromkeys(ABSOLUTES, "abs"),
    **dict.fromkeys(POWERS, "pow"),
    **dict.fromkeys(FLOORS, "floor"),
    **dict.fromkeys(CEILINGS, "ceil"),
    Phi: "normal_cdf",
    GammaP: "gamma_cdf",
    GammaQ: "gamma_sf",
}
_CONNECTIVES: dict[type, str] = {sympy.And: " & ", sympy.Or: " | "}
_NEVER_NEGATIVE = *EXPS, *ABSOLUTES, *TAILS
_OTHER_STEPS = sympy.Add, sympy.Mul, sympy.Rel, sympy.Piecewise, *_CONNECTIVES


class PlainSource:
    """The ``lines`` for the values that were asked for, as a map from each one's text to its name.

    The value at position k of the tape is named ``v{k}`` if it is a variable or among the
    ``numbers``. ``signs`` has the sign of each position, or 0 where that depends on the point.
    """

    def __init__(self, tape: Tape) -> None:
        self.steps = {step.output: step for step in tape.steps}
        self.constants = {k: ROUNDING.constant(value) for k, value in tape.constants.items()}
        self.numbers = {"one": 1.0} | {
            f"v{k}": float(self.constants[k].value) if isinstance(exact, Expr) else bool(exact)
            for k, exact in tape.constants.items()
        }
        self.variables = [f"v{k}" for k in range(len(tape.variables))]
        self.lines: dict[str, str] = {}
        self.signs = dict.fromkeys(range(len(tape.variables)), 0)
        self.signs |= {k: constant.sign for k, constant in self.constants.items()}
        for step in tape.steps:
            self.signs[step.output] = self._sign(step)
        self._names: dict[int, str] = {}

    @property
    def is_writable(self) -> bool:
        """Whether the steps are few and each has a form here, and the constants are moderate."""
        nodes = (step.node for step in self.steps.values())
        is_known = all(node.func in CALLS or isinstance(node, _OTHER_STEPS) for node in nodes)
        is_short = len(self.steps) <= MAX_STEPS
        return is_known and is_short and all(map(_is_in_range, self.constants.values()))

    def value(self, position: int) -> str:
        """Return the name of the value at a position, having written the lines that it needs."""
        if position not in self.steps:
            return f"v{position}"
        if position not in self._names:
            self._names[position] = self.line(self._text(self.steps[position]))
        return self._names[position]

    def line(self, text: str) -> str:
        """Return the name of a further value."""
        return self.lines.setdefault(text, f"t{len(self.lines)}")

    def without_factor(self, position: int) -> tuple[float, int]:
        """Return the constant factor of a value, and the position of the rest."""
        step = self.steps.get(position)
        if step and step.node.is_Mul and step.inputs[0] in self.constants:
            return float(self.constants[step.inputs[0]].value), step.inputs[1]
        return 1.0, position

    def _text(self, step: TapeStep) -> str:
        node, first = step.node, step.inputs[0]
        if node.is_Add:
            return self._sum(step)
        if node.is_Mul:
            return self._product(step)
        if node.is_Pow and node.exp in (2, -1, S.Half):
            form = {2: "{0} * {0}", -1: "one / {0}", S.Half: "sqrt({0})"}[node.exp]
            return form.format(self.value(first))
        names = map(self.value, step.inputs)
        if node.is_Relational:
            return f" {node.rel_op} ".join(names)
        if node.func in _CONNECTIVES:
            return _CONNECTIVES[node.func].join(names)
        if node.is_Piecewise:
            return f"select({', '.join(names)})"
        return f"{CALLS[node.func]}({', '.join(names)})"

    def _sum(self, step: TapeStep) -> str:
        added, subtracted = [], []
        for term in step.inputs:
            factor, rest = self.without_factor(term)
            if factor == -1:
                subtracted.append(f" - {self.value(rest)}")
            else:
                added.append(self.value(term))
        return (" + ".join(added) + "".join(subtracted)).lstrip()

    def _product(self, step: TapeStep) -> str:
        for top, bottom in (step.inputs, step.inputs[::-1]):
            divisor = self.steps.get(bottom)
            if divisor and divisor.node.is_Pow and divisor.node.exp == -1:
                return f"{self.value(top)} / {self.value(divisor.inputs[0])}"
        return " * ".join(map(self.value, step.inputs))

    def _sign(self, step: TapeStep) -> int:
        node, signs = step.node, [self.signs[position] for position in step.inputs]
        if node.is_Add:
            return signs[0] if len(set(signs)) == 1 else 0
        if node.is_Mul:
            return math.prod(signs)
        if node.is_Piecewise:
            return int(all(sign > 0 for sign in signs[::2]))
        if node.is_Pow and node.exp.is_Rational:
            return signs[0] if node.exp.is_odd else int(node.exp.is_Integer or node.exp.q == 2)
        if node.func in POWERS:
            return int(signs[0] > 0)
        return int(node.func in _NEVER_NEGATIVE)


def _is_in_range(constant: Inexact) -> bool:
    size = abs(float(constant.value))
    return constant.absolute is None and (size == 0 or 1 / MODERATE < size < MODERATE)

"""A least-squares discriminant as a rule to export."""

from itertools import combinations

from sympy import Add, Expr, Float, Function, Ge, S

from .._documents import rounded
from .._exact.forms import piecewise
from .._exact.printing import latex_text
from .._inputs.numbers import exact
from ..learning.discriminants import LinearDiscriminant
from .doubles import Doubles
from .rule import TIE, Definition, Rule, equation

TITLE = "A least-squares linear discriminant"


class Voting(Rule):
    """Each pair's function votes for its first class where it is not negative, and else for its second."""

    title = TITLE

    def __init__(self, rule: LinearDiscriminant) -> None:
        super().__init__(rule.labels, rule.variables, ())
        self.pairs = dict(zip(combinations(range(len(rule.labels)), 2), _exact(rule)))
        self.shown = rule.functions

    def program(self, code: Doubles) -> list[str]:
        lines, count = self.opening(code), len(self.decisions)
        for (i, j), g in self.pairs.items():
            slack = -TIE * abs(
                g.as_coeff_Add()[0]
            )  # a point on the plane may round to just below it
            lines.append(f"    vote{i}_{j} = 1.0 if {code(g)} >= {code(slack)} else 0.0")
        votes = (
            " + ".join(
                f"vote{i}_{j}" if i == k else f"(1.0 - vote{i}_{j})"
                for i, j in self.pairs
                if k in (i, j)
            )
            for k in range(count)
        )
        return [
            *lines,
            f"    scores = [{', '.join(votes)}]",
            f"    return largest(scores, {count}, {TIE})",
        ]

    def definitions(self) -> list[Definition]:
        """The functions follow the classes' scores in the numbering, and are defined before them."""
        count = len(self.decisions)
        planes = [
            Definition(f"score{count + k}", self.variables, g)
            for k, g in enumerate(self.pairs.values())
        ]
        votes: list[list[Expr]] = [[] for _ in range(count)]
        for (i, j), plane in zip(self.pairs, planes):
            ahead = Ge(Function(plane.name)(*self.variables), 0, evaluate=False)
            votes[i].append(piecewise([(S.One, ahead), (S.Zero, True)]))
            votes[j].append(piecewise([(S.Zero, ahead), (S.One, True)]))
        return [*planes, *self.contest([Add(*each) for each in votes])]

    def equations(self) -> list[str]:
        lines = []
        for pair, g in zip(self.pairs, self.shown.values()):
            name = r",\,".join(latex_text(self.decisions[place]) for place in pair)
            lines += equation(f"g_{{{name}}}", rounded(g), r"\approx" if g.has(Float) else "=")
        vote = r"g_{a,b} \text{ votes for } a \text{ if } g_{a,b} \ge 0 \text{, and else for } b"
        return [*lines, r"\text{decision} &= \text{the class with most votes}", rf"&\quad {vote}"]


class Largest(Rule):
    """One function a class."""

    title = TITLE

    def __init__(self, rule: LinearDiscriminant) -> None:
        super().__init__(rule.labels, rule.variables, _exact(rule))
        self.shown = rule.functions

    def equations(self) -> list[str]:
        return Rule(
            self.decisions, self.variables, list(map(rounded, self.shown.values()))
        ).equations()


def _exact(rule: LinearDiscriminant) -> list[Expr]:
    terms = (S.One, *rule.variables)
    return [
        Add(*(exact(w) * term for w, term in zip(weights, terms)))
        for weights in rule.weights.values()
    ]

"""A least-squares discriminant as a rule to export."""

import ast
from itertools import combinations

from sympy import Add, Expr, Float, Function, Ge, S

from .._documents import rounded
from .._exact.forms import piecewise
from .._exact.printing import latex_text
from .._inputs.numbers import exact
from ..learning.discriminants import LinearDiscriminant
from .printer import CodePrinter
from .scores import TIE, Definition, ScoreRule, equation
from .syntax import Block, Program, assign, chain, expression, statements

TITLE = "A least-squares linear discriminant"


class PairwiseRule(ScoreRule):
    """Each pair's function votes for its second class where it is negative, else its first."""

    title = TITLE

    def __init__(self, rule: LinearDiscriminant) -> None:
        super().__init__(rule.labels, rule.variables, ())
        self.pairs = dict(zip(combinations(range(len(rule.labels)), 2), _exact_functions(rule)))
        self.shown = rule.functions

    def program(self, code: CodePrinter) -> Program:
        body: Block = []
        votes: list[list[ast.expr]] = [[] for _ in self.decisions]
        for (i, j), function in self.pairs.items():
            # A point on the plane may round to just below it.
            least = code(-TIE * abs(function.as_coeff_Add()[0]))
            vote = expression("1.0 if g >= least else 0.0", g=code(function), least=least)
            name = f"vote{i}_{j}"
            body.append(assign(name, vote))
            votes[i].append(ast.Name(name))
            votes[j].append(expression("1.0 - vote", vote=ast.Name(name)))
        body.append(assign("scores", [chain(ast.Add(), each) for each in votes]))
        body += statements("return largest(scores, count, tie)", count=len(votes), tie=TIE)
        return code.program(body)

    def definitions(self) -> list[Definition]:
        """The functions follow the classes' scores in the numbering, but are defined first."""
        count = len(self.decisions)
        planes = [
            Definition(f"score{count + k}", self.variables, function)
            for k, function in enumerate(self.pairs.values())
        ]
        votes: list[list[Expr]] = [[] for _ in range(count)]
        for (i, j), plane in zip(self.pairs, planes):
            ahead = Ge(Function(plane.name)(*self.variables), 0, evaluate=False)
            votes[i].append(piecewise([(S.One, ahead), (S.Zero, True)]))
            votes[j].append(piecewise([(S.Zero, ahead), (S.One, True)]))
        return [*planes, *self.scored([Add(*each) for each in votes])]

    def equations(self) -> list[str]:
        lines = []
        for pair, g in zip(self.pairs, self.shown.values()):
            name = r",\,".join(latex_text(self.decisions[index]) for index in pair)
            lines += equation(f"g_{{{name}}}", rounded(g), r"\approx" if g.has(Float) else "=")
        vote = r"g_{a,b} \text{ votes for } a \text{ if } g_{a,b} \ge 0 \text{, and else for } b"
        return [*lines, r"\text{decision} &= \text{the class with most votes}", rf"&\quad {vote}"]


class OneVsRestRule(ScoreRule):
    """One function a class."""

    title = TITLE

    def __init__(self, rule: LinearDiscriminant) -> None:
        super().__init__(rule.labels, rule.variables, _exact_functions(rule))
        self.shown = rule.functions

    def equations(self) -> list[str]:
        scores = list(map(rounded, self.shown.values()))
        return ScoreRule(self.decisions, self.variables, scores).equations()


def _exact_functions(rule: LinearDiscriminant) -> list[Expr]:
    terms = (S.One, *rule.variables)
    return [
        Add(*(exact(weight) * term for weight, term in zip(weights, terms)))
        for weights in rule.weights.values()
    ]

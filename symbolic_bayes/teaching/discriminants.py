"""The derivation of a least-squares discriminant."""

from collections.abc import Iterator

import numpy as np
import sympy
from sympy import Symbol

from .._documents import Block, Formula, Label, rounded
from ..learning.discriminants import LinearDiscriminant
from ..plots.drawing import Drawing
from .lesson import Lesson, Step, lesson_of
from .letters import Alphabet
from .notation import by_truth, data_table
from .regression import LETTERS, MAX_SHOWN, how_solved, matrix_form, normal_equations

MAX_FUNCTIONS = 6


@lesson_of.register
def lesson(rule: LinearDiscriminant) -> Lesson:
    """Return the derivation of the functions and the rule."""
    pairwise, table = rule.scheme == "pairwise", rule.table
    letters = Alphabet(map(str, rule.variables), LETTERS)
    weights = [letters.symbol("w", k) for k in range(len(rule.variables) + 1)]
    misfit, equations = matrix_form(letters)
    each = "each pair of classes" if pairwise else "each class against the rest"
    problem = [
        f"From these {len(table)} rows, find by least squares a linear function for {each}.",
        Formula(
            letters.symbol("g"), "=", [w * term for w, term in zip(weights, (1, *rule.variables))]
        ),
        data_table(table.names, table.values, lambda k: rule.labels[rule.truth.codes[k]]),
    ]
    targets = (
        "+1 in the first class and −1 in the second"
        if pairwise
        else "1 in the class and 0 elsewhere"
    )
    method = [
        letters.say(
            f"Ask $g to be near a target $z, which is {targets}. Let $A have a row for each sample "
            f"{'of the two classes' if pairwise else 'of any class'}: a 1, then its coordinates."
        ),
        ["The squared length of ", misfit, " is least where its gradient is zero:"],
        equations,
        how_solved(next(iter(rule.solutions.values()))),
    ]
    steps = [
        Step("The problem", problem),
        Step(
            "The normal equations",
            method,
            "Choose targets, and derive the equations for the weights.",
        ),
        *_functions(rule, weights, letters),
        _rule(rule, weights, letters),
    ]
    return Lesson("Linear discriminants by least squares", steps)


def _functions(
    rule: LinearDiscriminant, weights: list[Symbol], letters: Alphabet
) -> Iterator[Step]:
    for number, (key, solution) in enumerate(list(rule.solutions.items())[:MAX_FUNCTIONS], 1):
        sides = [Label(key), " against the rest"]
        if rule.scheme == "pairwise" and isinstance(key, tuple):
            sides = [Label(key[0]), " against ", Label(key[1])]
        function = rule.functions[key]
        blocks = [
            ["For ", *sides, ":"],
            *normal_equations(solution, weights),
            "Their solution gives",
            Formula(
                letters.symbol("g"), "≈" if function.has(sympy.Float) else "=", rounded(function)
            ),
        ]
        title = (
            f"Function {number} of {len(rule.solutions)}"
            if len(rule.solutions) > 1
            else "The function"
        )
        yield Step(title, blocks, ["Find the function of ", *sides, "."])


def _rule(rule: LinearDiscriminant, weights: list[Symbol], letters: Alphabet) -> Step:
    if rule.scheme == "pairwise":
        count = (
            ""
            if len(rule.labels) == 2
            else " That is one vote, and the class with most votes wins."
        )
        words = f"Choose the first class where $g ≥ 0, and the second elsewhere.{count}"
        words += " The signed distance to the plane $g = 0 is"
        blocks: list[Block] = [
            letters.say(words),
            Formula(letters.symbol("g") / sympy.sqrt(sum(w**2 for w in weights[1:]))),
        ]
    else:
        blocks = [
            "Choose the class whose function is largest. A class that lies between two others "
            "may seldom win."
        ]
    if len(rule.solutions) > MAX_FUNCTIONS:
        blocks.insert(0, "The other functions are found in the same way.")
    blocks.append(f"The rule gets {rule.right} of the {len(rule.table)} training rows right.")
    if (size := len(rule.labels)) <= MAX_SHOWN:
        counts = np.bincount(size * rule.truth.codes + rule.winners(rule.table), minlength=size**2)
        rows = (map(sympy.Integer, row) for row in counts.reshape(size, size))
        blocks.append(by_truth(list(map(Label, rule.labels)), rows))
    return Step(
        "The rule",
        [*blocks, Drawing(rule)],
        "State the rule, and count the training rows that it gets right.",
    )

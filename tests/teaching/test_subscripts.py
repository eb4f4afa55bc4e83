"""Pairs of labels in a subscript."""

import sympy

import symbolic_bayes as sb
from symbolic_bayes.teaching import explain


def test_the_two_mistakes_of_labels_1_and_11_have_different_names():
    problem = sb.Problem({1: sb.Normal(0, 1), 11: sb.Normal(2, 1)})
    lesson = explain(problem.evaluate({1: problem.x < 0, 11: problem.x >= 0}))
    symbols = (
        own for step in lesson.steps for math in step.math for own in math.atoms(sympy.Symbol)
    )
    assert {"P_1,11", "P_11,1"} <= {symbol.name for symbol in symbols}

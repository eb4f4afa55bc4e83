"""The conditions on a problem's parameters, which exported code checks before it decides."""

import ast
from collections.abc import Iterator

import sympy
from sympy import Expr, Symbol

from .._exact.declared import declared_sign
from ..distributions.distribution import Distribution
from ..distributions.family import Count, Family
from ..distributions.independent import Independent
from ..distributions.mixtures import Mixture
from ..problem import Problem
from . import syntax
from .densities import is_whole
from .printer import CodePrinter


def refusal(problem: Problem, code: CodePrinter, strict: bool) -> syntax.Block:
    """Return a statement that turns away parameters that are out of range.

    Unless ``strict``, a probability may be 0 or 1. The closed forms do not cover those ends.
    """
    parameters = set(problem.parameters)
    conditions = [test for symbol in problem.parameters for test in _declared(symbol)]
    conditions += [test for law in problem.classes for test in _of_class(law, strict)]
    conditions += [_positive(prior, allows_zero=not strict) for prior in problem.priors]
    conditions += [test for test in problem.assumptions if test.free_symbols <= parameters]
    tests = [syntax.call("isfinite", argument) for argument in code.arguments]
    tests += [code(test) for test in conditions if test.free_symbols]
    if not tests:
        return []
    return syntax.statements("if not valid: return -1", valid=syntax.joined(ast.And(), tests))


def _declared(symbol: Symbol) -> Iterator[sympy.Rel]:
    """Yield what a symbol was declared to be, as the closed forms take that for granted."""
    signs = list(declared_sign(symbol))
    yield from signs
    if symbol.is_nonzero and not signs:
        yield sympy.Ne(symbol, 0, evaluate=False)
    if symbol.is_integer:
        yield is_whole(symbol)


def _of_class(law: Distribution, strict: bool) -> Iterator[sympy.Rel]:
    if isinstance(law, Mixture):
        yield from (_positive(weight, allows_zero=True) for weight in law.weights)
    if isinstance(law, Mixture | Independent):
        yield from (test for part in law.components for test in _of_class(part, strict))
        return
    has_ends = law.discrete and not strict
    yield from (_positive(expr, allows_zero or has_ends) for expr, allows_zero in law.constraints())
    if isinstance(law, Family):
        named = zip(law.names, law.parameters)
        yield from (is_whole(value) for name, value in named if law.kinds[name] == Count)


def _positive(value: Expr, allows_zero: bool) -> sympy.Rel:
    return (sympy.Ge if allows_zero else sympy.Gt)(value, 0, evaluate=False)

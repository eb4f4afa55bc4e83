"""Build the syntax tree of an exported program, in the small Python that ``translation`` reads."""

import ast
import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from .._documents.printers import one_line

COMMENT_WIDTH = 90

Operand: TypeAlias = "ast.expr | float | Sequence[Operand]"
Block: TypeAlias = list[ast.stmt]


@dataclass(frozen=True)
class Program:
    """Tables of numbers, and functions of which ``classify`` is the last."""

    tables: Mapping[str, Sequence[float]]
    functions: Sequence[ast.FunctionDef]
    coordinates: Sequence[str]  # the user's names for those of the point x
    parameters: Sequence[str]  # the names of the other arguments


def operand(value: Operand) -> ast.expr:
    """Return a number or a list as a tree. An ``int`` is an index, and a ``float`` a value."""
    if isinstance(value, ast.expr):
        return value
    if isinstance(value, Sequence):
        return ast.List([operand(item) for item in value])
    if math.isnan(value):
        return ast.Name("nan")
    if value < 0:
        return ast.UnaryOp(ast.USub(), operand(-value))
    return ast.Name("inf") if math.isinf(value) else ast.Constant(abs(value))


def call(function: str, *arguments: Operand) -> ast.expr:
    """Return a call."""
    return ast.Call(ast.Name(function), [operand(argument) for argument in arguments], [])


def chain(operator: ast.operator, parts: Sequence[ast.expr]) -> ast.expr:
    """Return parts joined from the left by one arithmetic operator."""
    return reduce(lambda left, right: ast.BinOp(left, operator, right), parts)


def joined(connective: ast.boolop, conditions: Sequence[ast.expr]) -> ast.expr:
    """Return conditions joined by ``and`` or ``or``, each once."""
    distinct = list({ast.dump(condition): condition for condition in conditions}.values())
    return distinct[0] if len(distinct) == 1 else ast.BoolOp(connective, distinct)


def size(tree: ast.expr) -> int:
    """Return the number of operations and operands in an expression."""
    return sum(isinstance(node, ast.expr) for node in ast.walk(tree))


class _Filler(ast.NodeTransformer):
    def __init__(self, holes: Mapping[str, Operand]) -> None:
        self.holes = holes

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return operand(self.holes[node.id]) if node.id in self.holes else node


def statements(template: str, **holes: Operand) -> Block:
    """Return the statements of a fixed template, with trees in place of some of its names."""
    return [_Filler(holes).visit(node) for node in ast.parse(template).body]


def expression(template: str, **holes: Operand) -> ast.expr:
    """Return the expression of a fixed template, with trees in place of some of its names."""
    return _Filler(holes).visit(ast.parse(template, mode="eval").body)


def assign(name: str, value: Operand) -> ast.stmt:
    """Return the statement that gives a name to a value."""
    return ast.Assign([ast.Name(name)], operand(value))


def when(condition: ast.expr, body: Block) -> ast.stmt:
    """Return an ``if`` with no ``else``."""
    return ast.If(condition, body, [])


def comment(text: str) -> Block:
    """Return the statements that stand for a comment. No line of it can continue the next."""
    lines = textwrap.wrap(one_line(text).replace("\\", "\\ "), COMMENT_WIDTH)
    return [ast.Expr(ast.Constant(line)) for line in lines]


def function(name: str, arguments: Mapping[str, str], result: str, body: Block) -> ast.FunctionDef:
    """Return a function. ``arguments`` and ``result`` give types, such as "float" or "Point"."""
    typed = [ast.arg(argument, expression(kind)) for argument, kind in arguments.items()]
    return ast.FunctionDef(
        name, ast.arguments([], typed, None, [], [], None, []), body, [], expression(result)
    )

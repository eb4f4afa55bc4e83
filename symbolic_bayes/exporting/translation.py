"""Translate a small part of Python to another language, so that each algorithm is written once.

A program is tables (``NAME = [numbers]``) and functions with annotated arguments: ``float``, ``int``,
``list[float]``, ``list[int]`` or ``Point``. A body has assignments, ``if``, ``while``, ``for k in range(n)``
and ``return``. A local is a float or a list unless annotated ``int``, and lives in the block that first
assigns it. Comparisons are not chained. A bare string is a comment.
"""

import ast
import inspect
import keyword
import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, ClassVar

from . import runtime

WIDTH = 100
# Each operator's mark and its binding power.
OPERATORS: dict[type, tuple[str, int]] = {
    ast.Or: ("or", 1),
    ast.And: ("and", 2),
    **{ast.Lt: ("<", 4), ast.LtE: ("<=", 4), ast.Gt: (">", 4), ast.GtE: (">=", 4)},
    **{ast.Eq: ("==", 4), ast.NotEq: ("!=", 4)},
    **{ast.Add: ("+", 5), ast.Sub: ("-", 5), ast.Mult: ("*", 6), ast.Div: ("/", 6)},
}
SIGNED, ATOM = 7, 9
LOCALS = "x logs scores costs points place row out varargin nargin nargout"


@cache
def helpers() -> dict[str, ast.FunctionDef]:
    """Return the functions of ``runtime``, by name."""
    nodes = ast.parse(inspect.getsource(runtime)).body
    return {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}


def names_in(node: ast.AST) -> set[str]:
    """Return the names that some code mentions."""
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def indented(lines: Sequence[str]) -> list[str]:
    """Return lines one level deeper."""
    return [textwrap.indent(line, "    ") for line in lines]


class Language:
    """Writes a program. A subclass gives the templates, and the parts in which its language is peculiar."""

    words: ClassVar[dict[str, str]]  # its own word for a function, a constant or an operator
    templates: ClassVar[dict[str, str]]
    keywords: ClassVar[str]
    continuation = ""

    def __init__(self, source: str) -> None:
        nodes: list[Any] = ast.parse(source).body
        self.tables: dict[str, Any] = {
            ast.unparse(node.targets[0]): node.value
            for node in nodes
            if isinstance(node, ast.Assign)
        }
        self.own = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        self.functions: dict[str, ast.FunctionDef] = {}  # each after those that it calls
        self.mentioned = {name for table in self.tables.values() for name in names_in(table)}
        for node in self.own.values():
            self._gather(node)

    def _gather(self, function: ast.FunctionDef) -> None:
        called = {part.func.id for part in ast.walk(function) if isinstance(part, ast.Call)}  # type: ignore[attr-defined]
        self.mentioned |= called | names_in(function) & {"inf", "nan"}
        for name in sorted(called):
            if name in helpers() and name not in self.words and name not in self.functions:
                self._gather(helpers()[name])
        self.functions[function.name] = function

    @classmethod
    @cache
    def _reserved(cls) -> set[str]:
        spelt = re.findall(
            r"[A-Za-z_]\w*", " ".join([*cls.words.values(), *cls.templates.values()])
        )
        own = f"{cls.keywords} {LOCALS} classify classify_point boundaries which_case range len"
        return {*own.split(), *spelt, *cls.words, *vars(runtime), *keyword.kwlist}

    @classmethod
    def is_free(cls, name: str) -> bool:
        """Whether a parameter may have this name."""
        ours = re.fullmatch(r"part\d+|points_count|THRESHOLDS|WINNERS|NORMALS|CENTRE|SLOPES", name)
        return cls.is_name(name) and not ours and name not in cls._reserved()

    @staticmethod
    def is_name(name: str) -> bool:
        """Whether a name is spelt as the language wants."""
        return bool(re.fullmatch(r"[A-Za-z]\w{0,62}", name, re.ASCII))

    def text(self, notes: Sequence[str]) -> str:
        """Return the whole file."""
        parts = ["\n".join(map(self.comment, notes)), *self.parts()]
        return self.templates.get("gap", "\n\n").join(filter(None, parts)) + "\n"

    def parts(self) -> list[str]:
        """Return the tables and the functions."""
        return [*map(self.table, self.tables), *map(self.function, self.functions.values())]

    def form(self, template: str, *parts: str) -> str:
        return self.templates[template].format(*parts)

    def comment(self, text: str) -> str:
        return self.form("comment", text).rstrip()

    def table(self, name: str) -> str:
        return self.form("assign", name, self.expression(self.tables[name]))

    def function(self, node: ast.FunctionDef) -> str:
        head = self.form("function", node.name, ", ".join(part.arg for part in node.args.args))
        return "\n".join(self.block(head, node.body))

    def block(self, head: str, body: Sequence[ast.stmt], closed: bool = True) -> list[str]:
        lines = [line for node in body for line in self.statement(node)]
        return [head, *indented(lines), *self.templates["end"].split()[:closed]]

    def statement(self, node: Any) -> Iterator[str]:
        match node:
            case ast.Expr(ast.Constant(str(text))):
                yield self.comment(text)
            case ast.Assign([target], value):
                yield self.assignment(target, value, False)
            case ast.AnnAssign():
                yield self.assignment(node.target, node.value, True)
            case ast.AugAssign():
                yield self.assignment(
                    node.target, ast.BinOp(node.target, node.op, node.value), False
                )
            case ast.Return():
                yield from self.returned(node.value)
            case ast.While():
                yield from self.block(self.form("while", self.expression(node.test)), node.body)
            case ast.For(ast.Name(counter), ast.Call(args=[count])):
                head = self.form("for", counter.replace("_", "turn"), self.expression(count, 5))
                yield from self.block(head, node.body)
            case _:
                yield from self._branches(node, "if")

    def _branches(self, node: Any, word: str) -> Iterator[str]:
        yield from self.block(
            self.form(word, self.expression(node.test)), node.body, not node.orelse
        )
        if len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            yield from self._branches(node.orelse[0], "elif")
        elif node.orelse:
            yield from self.block(self.form("else"), node.orelse)

    def assignment(self, target: Any, value: Any, whole: bool) -> str:
        return self.form("assign", self.expression(target), self.expression(value))

    def returned(self, value: Any) -> Iterator[str]:
        yield self.form("return", self.expression(value))

    def number(self, value: float) -> str:
        return repr(value)

    def listed(self, template: str, items: Sequence[ast.expr]) -> str:
        """Return a list on one line if it is short, and otherwise filled into several."""
        texts = [self.expression(item) for item in items]
        if sum(len(text) + 2 for text in texts) < WIDTH - 20 or len(texts) == 1:
            return self.form(template, ", ".join(texts))
        rows = [texts[0]]
        for text in texts[1:]:
            if len(rows[-1]) + len(text) < WIDTH - 10 and " " not in text:
                rows[-1] += f", {text}"
            else:
                rows[-1] += ","
                rows.append(text)
        return self.form(template, f"{self.continuation}\n".join(["", *indented(rows), ""]))

    def expression(self, node: Any, least: int = 0) -> str:
        """Return an expression, in brackets unless it binds at least so tightly."""
        text, power = self.bound(node)
        return text if power >= least else f"({text})"

    def bound(self, node: Any) -> tuple[str, int]:
        """Return an expression and how tightly it binds."""
        write = self.expression
        match node:
            case ast.Constant(float(value) | int(value)):
                return self.number(value), ATOM
            case ast.Name():
                return (
                    self.words.get(node.id, node.id) if node.id in ("inf", "nan") else node.id
                ), ATOM
            case ast.List():
                return self.listed("list", node.elts), ATOM
            case ast.Subscript():
                return self.form("item", write(node.value), write(node.slice)), ATOM
            case ast.Call(ast.Name(name)):
                word, parts = self.words.get(name, name), list(map(write, node.args))
                return (word.format(*parts) if "{" in word else f"{word}({', '.join(parts)})"), ATOM
            case ast.IfExp():
                return self.form(
                    "choice", write(node.test, 1), write(node.body, 1), write(node.orelse)
                ), 0
            case ast.UnaryOp(op=ast.Not()):
                return self.form("not", write(node.operand, ATOM)), 3
            case ast.UnaryOp():
                return f"-{write(node.operand, ATOM)}", SIGNED
            case ast.BoolOp():
                mark, power = OPERATORS[type(node.op)]
                return f" {self.words.get(mark, mark)} ".join(
                    write(v, 3) for v in node.values
                ), power
            case ast.Compare():
                return self._infix(node.left, node.ops[0], node.comparators[0])
            case ast.BinOp(op=ast.Pow() | ast.FloorDiv()):
                return self.form(
                    type(node.op).__name__, write(node.left, ATOM), write(node.right, ATOM)
                ), 6
        return self._infix(node.left, node.op, node.right)

    def _infix(self, left: Any, operator: Any, right: Any) -> tuple[str, int]:
        mark, power = OPERATORS[type(operator)]
        sides = self.expression(left, power), self.expression(right, power + 1)
        return f" {self.words.get(mark, mark)} ".join(sides), power

"""Write a syntax tree in another language, so that each algorithm is written once.

The trees are a small part of Python. A function has annotated arguments: ``float``, ``int``,
``list[float]``, ``list[int]`` or ``Point``. A body has assignments, ``if``, ``while``,
``for k in range(n)`` and ``return``. A local is a float or a list unless annotated ``int``, and
lives in the block that first assigns it. Comparisons are not chained. A bare string is a comment.
"""

import ast
import inspect
import keyword
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cache
from typing import ClassVar

from .._exact.functions import FUNCTIONS, portable
from . import runtime
from .syntax import Program, operand

LONGEST_INLINE, ROW_WIDTH = 80, 90  # characters of a list on one line, and of each of its rows


class Binding(IntEnum):
    """How tightly an expression holds together. A looser one needs brackets inside a tighter."""

    CHOICE = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    SIGN = 7
    ATOM = 8


OPERATORS: dict[type, tuple[str, Binding]] = {
    ast.Or: ("or", Binding.OR),
    ast.And: ("and", Binding.AND),
    ast.Lt: ("<", Binding.COMPARISON),
    ast.LtE: ("<=", Binding.COMPARISON),
    ast.Gt: (">", Binding.COMPARISON),
    ast.GtE: (">=", Binding.COMPARISON),
    ast.Eq: ("==", Binding.COMPARISON),
    ast.NotEq: ("!=", Binding.COMPARISON),
    ast.Add: ("+", Binding.SUM),
    ast.Sub: ("-", Binding.SUM),
    ast.Mult: ("*", Binding.PRODUCT),
    ast.Div: ("/", Binding.PRODUCT),
}
PUBLIC = ("classify", "boundaries")
_TRANSLATED: dict[tuple[type, ast.FunctionDef], str] = {}
_OUR_NAMES = (
    "x logs scores costs points points_count place row out varargin nargin nargout range len "
    "classify classify_point boundaries which_case THRESHOLDS WINNERS ELLIPSES CENTRE SLOPES"
)


def translatable() -> dict[str, Callable[..., object]]:
    """Return the functions that a program may call and that must then be written out, by name."""
    forms = (form for entry in FUNCTIONS.values() for form in (entry.code, entry.log_code))
    found = (*vars(portable).values(), *vars(runtime).values(), *forms)
    return {function.__name__: function for function in filter(inspect.isfunction, found)}


@cache
def _definition(function: Callable[..., object]) -> tuple[ast.FunctionDef, set[str]]:
    """Return the tree of a function, and the names that it calls."""
    (tree,) = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    assert isinstance(tree, ast.FunctionDef)
    return tree, _calls_in(tree)


def names_in(node: ast.AST) -> set[str]:
    """Return the names that some code mentions."""
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _calls_in(node: ast.AST) -> set[str]:
    called = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
    return {function.id for function in called if isinstance(function, ast.Name)}


def indented(lines: Sequence[str]) -> list[str]:
    """Return lines one level deeper."""
    return [textwrap.indent(line, "    ") for line in lines]


class Language:
    """Writes a program. A subclass gives its templates, and what is peculiar to its language."""

    words: ClassVar[dict[str, str]]  # its own word for a function, a constant or an operator
    templates: ClassVar[dict[str, str]]
    keywords: ClassVar[str]
    continuation = ""  # ends a line that the next one continues
    gap = "\n\n"  # between functions

    def __init__(self, program: Program) -> None:
        self.program = program
        self.functions: dict[str, ast.FunctionDef] = {}  # each after those that it calls
        self.called: set[str] = set()
        known = translatable()
        for function in program.functions:
            self._gather(function, _calls_in(function), known)

    def _gather(self, tree: ast.FunctionDef, called: set[str], scope: Mapping[str, object]) -> None:
        """Take a function, after all those in its scope that it calls and the language lacks."""
        self.called |= called
        for name in sorted(called - self.words.keys()):
            function = scope.get(name)
            if inspect.isfunction(function) and name not in self.functions:
                self._gather(*_definition(function), function.__globals__)
        self.functions[tree.name] = tree

    @classmethod
    @cache
    def _own_names(cls) -> set[str]:
        own = " ".join([*cls.words.values(), *cls.templates.values(), cls.keywords, _OUR_NAMES])
        modules = *vars(portable), *vars(runtime)
        return {*re.findall(r"[A-Za-z_]\w*", own), *cls.words, *modules, *keyword.kwlist}

    @classmethod
    def is_free(cls, name: str) -> bool:
        """Whether a parameter may have this name."""
        is_function = name in translatable() or any(e.code == name for e in FUNCTIONS.values())
        is_ours = name in cls._own_names() or re.fullmatch(r"part\d+", name)
        return cls.is_name(name) and not is_ours and not is_function

    @staticmethod
    def is_name(name: str) -> bool:
        """Whether a name is spelt as the language wants."""
        return bool(re.fullmatch(r"[A-Za-z]\w{0,62}", name, re.ASCII))

    def text(self, notes: Sequence[str]) -> str:
        """Return the whole file."""
        parts = ["\n".join(map(self.comment, notes)), *self.parts()]
        return self.gap.join(filter(None, parts)) + "\n"

    def parts(self) -> list[str]:
        """Return the tables and the functions."""
        return [*map(self.table, self.program.tables), *map(self.written, self.functions.values())]

    def written(self, node: ast.FunctionDef) -> str:
        """Return a function. One that is no part of the program itself is translated only once."""
        if node in self.program.functions:
            return self.function(node)
        key = type(self), node
        if key not in _TRANSLATED:
            _TRANSLATED[key] = self.function(node)
        return _TRANSLATED[key]

    def form(self, template: str, *parts: str) -> str:
        return self.templates[template].format(*parts)

    def comment(self, text: str) -> str:
        return self.form("comment", text).rstrip()

    def table(self, name: str) -> str:
        return self.form("assign", name, self.expression(operand(self.program.tables[name])))

    def function(self, node: ast.FunctionDef) -> str:
        lines = self.opening(node) + self.body(node.body)
        return "\n".join([self.signature(node), *indented(lines), *self.ending()])

    def signature(self, node: ast.FunctionDef) -> str:
        return self.form("function", node.name, ", ".join(part.arg for part in node.args.args))

    def opening(self, node: ast.FunctionDef) -> list[str]:
        """Return the lines before a function's body."""
        return self.casts() if node.name in PUBLIC else []

    def casts(self) -> list[str]:
        """Return lines that make doubles of parameters that come as integers or singles."""
        names = self.program.parameters
        return [self.form("assign", name, self.form("cast", name)) for name in names]

    def ending(self) -> list[str]:
        return self.templates["end"].split()

    def body(self, statements: Sequence[ast.stmt]) -> list[str]:
        return [line for node in statements for line in self.statement(node)]

    def statement(self, node: ast.stmt) -> Iterator[str]:
        match node:
            case ast.Expr(ast.Constant(str(text))):
                yield self.comment(text)
            case ast.Assign([target], value):
                yield self.assignment(target, value, is_int=False)
            case ast.AnnAssign(target, _, ast.expr() as value):
                yield self.assignment(target, value, is_int=True)
            case ast.AugAssign(target, operator, value):
                yield self.assignment(target, ast.BinOp(target, operator, value), is_int=False)
            case ast.Return(ast.expr() as value):
                yield from self.returned(value)
            case ast.While(test, body):
                yield self.form("while", self.expression(test))
                yield from indented(self.body(body)) + self.ending()
            case ast.For(ast.Name(counter), ast.Call(args=[count]), body):
                counter = "turn" if counter == "_" else counter
                yield self.form("for", counter, self.expression(count, Binding.SUM))
                yield from indented(self.body(body)) + self.ending()
            case ast.If(test, body, otherwise):
                yield self.form("if", self.expression(test))
                yield from indented(self.body(body))
                if otherwise:
                    yield from [self.form("else"), *indented(self.body(otherwise))]
                yield from self.ending()
            case _:
                raise NotImplementedError(ast.dump(node))

    def assignment(self, target: ast.expr, value: ast.expr, is_int: bool) -> str:
        return self.form("assign", self.expression(target), self.expression(value))

    def returned(self, value: ast.expr) -> Iterator[str]:
        yield self.form("return", self.expression(value))

    def number(self, value: float) -> str:
        return repr(value)

    def listed(self, template: str, items: Sequence[ast.expr]) -> str:
        """Return a list. In a long one, numbers fill rows, and formulas get a row each."""
        texts = [self.expression(item) for item in items]
        if sum(len(text) + 2 for text in texts) < LONGEST_INLINE or len(texts) == 1:
            return self.form(template, ", ".join(texts))
        rows = [texts[0]]
        for item, text in zip(items[1:], texts[1:]):
            is_simple = isinstance(item, ast.Constant | ast.Name | ast.UnaryOp)
            if is_simple and len(rows[-1]) + len(text) < ROW_WIDTH:
                rows[-1] += f", {text}"
            else:
                rows[-1] += ","
                rows.append(text)
        return self.form(template, f"{self.continuation}\n".join(["", *indented(rows), ""]))

    def expression(self, node: ast.expr, least: int = Binding.CHOICE) -> str:
        """Return an expression, in brackets unless it binds at least so tightly."""
        text, binding = self.with_binding(node)
        return text if binding >= least else f"({text})"

    def with_binding(self, node: ast.expr) -> tuple[str, Binding]:
        """Return an expression and how tightly it binds."""
        write, atom = self.expression, Binding.ATOM
        match node:
            case ast.Constant(float(value) | int(value)):
                return self.number(value), atom
            case ast.Name("inf" | "nan" as name):
                return self.words.get(name, name), atom
            case ast.Name(name):
                return name, atom
            case ast.List(items):
                return self.listed("list", items), atom
            case ast.Subscript(array, index):
                return self.form("item", write(array), write(index)), atom
            case ast.Call(ast.Name(name), arguments):
                word, parts = self.words.get(name, name), list(map(write, arguments))
                return word.format(*parts) if "{" in word else f"{word}({', '.join(parts)})", atom
            case ast.IfExp(test, chosen, otherwise):
                parts = [write(test, Binding.OR), write(chosen, Binding.OR), write(otherwise)]
                return self.form("choice", *parts), Binding.CHOICE
            case ast.UnaryOp(ast.Not(), inner):
                return self.form("not", write(inner, atom)), Binding.NOT
            case ast.UnaryOp(_, inner):
                return f"-{write(inner, atom)}", Binding.SIGN
            case ast.BoolOp(connective, conditions):
                mark, binding = OPERATORS[type(connective)]
                parts = [write(condition, Binding.NOT) for condition in conditions]
                return f" {self.words.get(mark, mark)} ".join(parts), binding
            case ast.BinOp(left, ast.Pow(), right):
                return self.form("power", write(left, atom), write(right, atom)), Binding.PRODUCT
            case ast.BinOp(left, ast.FloorDiv(), right):
                return self.form("quotient", write(left, atom), write(right, atom)), Binding.PRODUCT
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                mark, binding = OPERATORS[type(operator)]
                sides = write(left, binding), write(right, binding + 1)
                return f" {self.words.get(mark, mark)} ".join(sides), binding
        raise NotImplementedError(ast.dump(node))

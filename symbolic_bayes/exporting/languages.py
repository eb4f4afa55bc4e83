"""Python and C: the words of each, and what is peculiar to it."""

import ast
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from .syntax import operand
from .translation import PUBLIC, Language, names_in

LIKE_C = {"and": "&&", "or": "||", "exponential": "exp", "floor_of": "floor"}
BRACES = {
    "if": "if ({}) {{",
    "else": "}} else {{",
    "while": "while ({}) {{",
}


class Python(Language):
    """Needs only the standard library."""

    words = {}
    keywords = "max min list map ValueError __debug__"
    gap = "\n\n\n"
    templates = {
        "comment": "# {}",
        "assign": "{} = {}",
        "function": "def {}({}):",
        "return": "return {}",
        "if": "if {}:",
        "else": "else:",
        "while": "while {}:",
        "for": "for {} in range({}):",
        "end": "",
        "cast": "float({})",
        "list": "[{}]",
        "item": "{}[{}]",
        "choice": "{1} if {0} else {2}",
        "not": "not {}",
        "power": "{} ** {}",
        "quotient": "{} // {}",
    }

    @staticmethod
    def is_name(name: str) -> bool:
        return name.isidentifier() and unicodedata.is_normalized("NFKC", name)

    def parts(self) -> list[str]:
        trees = [*self.functions.values(), *map(operand, self.program.tables.values())]
        constants = {name for tree in trees for name in names_in(tree)} & {"inf", "nan"}
        needed = sorted(constants | (self.called & vars(math).keys()))
        return [f"from math import {', '.join(needed)}" if needed else "", *super().parts()]

    def opening(self, node: ast.FunctionDef) -> list[str]:
        size = len(self.program.coordinates)
        if node.name != "classify":
            return super().opening(node)
        if size == 1:
            return ["x = float(x)", *self.casts()]
        return [
            "x = list(map(float, x))",
            f"if len(x) != {size}:",
            f'    raise ValueError("x must have {size} coordinates")',
            *self.casts(),
        ]


class C(Language):
    """C99. A function that gives a list writes it to ``out``, and returns its length."""

    words = LIKE_C | {
        "inf": "INFINITY",
        "nan": "NAN",
        "max": "fmax",
        "min": "fmin",
        "len": "{}_count",
        "root": "sqrt",
        "raised": "pow",
        "product_error": "fma({0}, {1}, -({0} * {1}))",
    }
    keywords = (
        "auto case char const default do double enum extern float goto inline int long register "
        "restrict short signed sizeof static struct switch typedef union unsigned void volatile "
        "asm typeof bool true false nullptr constexpr alignas alignof linux unix i386 "
        "math_errhandling MAXFLOAT"
    )
    templates = {
        **BRACES,
        "comment": "// {}",
        "assign": "{} = {};",
        "return": "return {};",
        "for": "for (int {0} = 0; {0} < {1}; {0}++) {{",
        "end": "}",
        "list": "(const double[]){{{}}}",
        "values": "{{{}}}",
        "item": "{}[{}]",
        "choice": "{} ? {} : {}",
        "not": "!{}",
        "quotient": "{} / {}",
    }
    _TYPES = {
        "float": "double ",
        "int": "int ",
        "list[float]": "const double *",
        "Point": "const double *",
        "list[int]": "const int *",
    }

    declared: set[str]  # the variables in scope

    @staticmethod
    def is_name(name: str) -> bool:
        is_macro = re.match(r"(M|FP|MATH|HUGE)_[A-Z0-9]{1,}(?<!M_\d)", name)
        return Language.is_name(name) and not is_macro

    def parts(self) -> list[str]:
        return ["#include <math.h>", *super().parts()]

    def table(self, name: str) -> str:
        numbers = self.program.tables[name]
        kind = "int" if all(isinstance(number, int) for number in numbers) else "double"
        values = self.listed("values", list(map(operand, numbers)))
        return f"static const {kind} {name}[] = {values};"

    def signature(self, node: ast.FunctionDef) -> str:
        arguments = [self._TYPES[_type_of(part.annotation)] + part.arg for part in node.args.args]
        result = _type_of(node.returns)
        if result == "list[float]":
            arguments.append("double *out")
        scope = "" if node.name in PUBLIC else "static "
        kind = "double" if result == "float" else "int"
        return f"{scope}{kind} {node.name}({', '.join(arguments)}) {{"

    def opening(self, node: ast.FunctionDef) -> list[str]:
        self.declared = {part.arg for part in node.args.args}
        return []

    def body(self, statements: Sequence[ast.stmt]) -> list[str]:
        outer = set(self.declared)
        lines = super().body(statements)
        self.declared = outer
        return lines

    def assignment(self, target: ast.expr, value: ast.expr, is_int: bool) -> str:
        if not isinstance(target, ast.Name) or target.id in self.declared:
            return super().assignment(target, value, is_int)
        name = target.id
        self.declared.add(name)
        match value:
            case ast.List(items):
                return f"double {name}[] = {self.listed('values', items)};"
            case ast.Call(ast.Name(function), arguments) if room := self._longest_result(function):
                filling = self.expression(ast.Call(value.func, [*arguments, target], []))
                return f"double {name}[{room}];\nint {name}_count = {filling};"
        return ("int " if is_int else "double ") + super().assignment(target, value, is_int)

    def _longest_result(self, function: str) -> int:
        """Return the length of the longest list that a function gives; 0 if it gives none."""
        nodes = ast.walk(self.functions[function]) if function in self.functions else []
        results = [node.value for node in nodes if isinstance(node, ast.Return)]
        return max((len(value.elts) for value in results if isinstance(value, ast.List)), default=0)

    def returned(self, value: ast.expr) -> Iterator[str]:
        if isinstance(value, ast.List):
            yield from (f"out[{k}] = {self.expression(item)};" for k, item in enumerate(value.elts))
            value = ast.Constant(len(value.elts))
        yield from super().returned(value)


def _type_of(annotation: ast.expr | None) -> str:
    return "" if annotation is None else ast.unparse(annotation)

"""Python, C, Octave and R: the words of each, and what is peculiar to it."""

import ast
import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence

from .syntax import operand
from .translation import PUBLIC, Binding, Language, indented, names_in

ELEMENTARY = "sin cos tan asin acos atan atan2 tanh asinh acosh atanh erf erfc".split()  # noqa: SIM905
_SHARED = {name: name for name in ELEMENTARY}
_LIKE_C = _SHARED | {"and": "&&", "or": "||", "exponential": "exp", "floor_of": "floor"}
_LIKE_OCTAVE = _LIKE_C | {"inf": "Inf", "nan": "NaN", "fabs": "abs", "square": "({})^2"}
_BRACES = {
    "if": "if ({}) {{",
    "elif": "}} else if ({}) {{",
    "else": "}} else {{",
    "while": "while ({}) {{",
}


class Python(Language):
    """Needs only the standard library."""

    words = _SHARED
    keywords = "max min list map ValueError __debug__"
    gap = "\n\n\n"
    templates = {
        "comment": "# {}",
        "assign": "{} = {}",
        "function": "def {}({}):",
        "return": "return {}",
        "if": "if {}:",
        "elif": "elif {}:",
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

    words = _LIKE_C | {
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
        **_BRACES,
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
        return (
            f"static const {kind} {name}[] = {self.listed('values', list(map(operand, numbers)))};"
        )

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


class _Vectorised(Language):
    """Its users expect ``classify`` to take many points, so that wraps ``classify_point``."""

    @property
    def arguments(self) -> str:
        """What follows the point in a call of ``classify``."""
        return "".join(f", {name}" for name in self.program.parameters)

    def signature(self, node: ast.FunctionDef) -> str:
        if node.name == "classify":
            return self.form("function", "classify_point", f"x{self.arguments}")
        return super().signature(node)


class Octave(_Vectorised):
    """One function file, for MATLAB too."""

    words = _LIKE_OCTAVE | {"!=": "~=", "lgamma": "gammaln", "len": "numel"}
    keywords = (
        "case catch classdef do endfor endfunction endif endwhile endswitch endparfor endspmd "
        "endclassdef endmethods endproperties endevents endenumeration endarguments end_try_catch "
        "end_unwind_protect otherwise parfor persistent spmd switch until unwind_protect "
        "unwind_protect_cleanup max min arrayfun size error isvector isempty"
    )
    continuation = " ..."
    templates = {
        "comment": "% {}",
        "assign": "{} = {};",
        "function": "function out = {}({})",
        "return": "out = {};\nreturn;",
        "if": "if {}",
        "elif": "elseif {}",
        "else": "else",
        "while": "while {}",
        "for": "for {} = 0:{} - 1",
        "end": "end",
        "cast": "double({})",
        "list": "[{}]",
        "item": "{}({} + 1)",
        "choice": "choose({}, {}, {})",
        "not": "~{}",
        "power": "{}^{}",
        "quotient": "floor({} / {})",
    }

    def parts(self) -> list[str]:
        functions = list(self.functions.values())
        parts = [self._for_many_points(), *map(self.function, reversed(functions))]
        if any(isinstance(node, ast.IfExp) for each in functions for node in ast.walk(each)):
            parts.append("function out = choose(test, yes, out)\n    if test, out = yes; end\nend")
        return parts

    def _for_many_points(self) -> str:
        size, rest = len(self.program.coordinates), self.arguments
        body = ["x = double(x);", *self.casts()]
        if size == 1:
            body.append(f"out = arrayfun(@(x) classify_point(x{rest}), x);")
        else:
            body += [
                "if isvector(x), x = x(:).'; end",
                f"if size(x, 2) ~= {size}, error('x must have {size} columns'); end",
                f"out = arrayfun(@(row) classify_point(x(row, :){rest}), (1:size(x, 1)).');",
            ]
        results = "out"
        if "boundaries" in self.functions:
            results = "[out, points]"
            body.append(f"points = boundaries({', '.join(self.program.parameters)});")
        return "\n".join([f"function {results} = classify(x{rest})", *indented(body), "end"])

    def function(self, node: ast.FunctionDef) -> str:
        """A file has no variables, so functions keep the tables. The last return is implied."""
        lines = []
        for name in sorted(names_in(node) & self.program.tables.keys()):
            lines += [
                f"persistent {name};",
                f"if isempty({name})",
                *indented([self.table(name)]),
                "end",
            ]
        *steps, last = node.body
        if isinstance(last, ast.Return) and last.value is not None:
            last = ast.Assign([ast.Name("out")], last.value)
        return "\n".join(
            [self.signature(node), *indented(lines + self.body([*steps, last])), "end"]
        )


class R(_Vectorised):
    """Base R."""

    words = _LIKE_OCTAVE | {
        "isfinite": "is.finite",
        "isnan": "is.na",
        "len": "length",
        "erfc": "(2 * pnorm(-sqrt(2) * ({})))",
        "erf": "(sign({0}) * pchisq(2 * ({0})^2, 1))",
    }
    keywords = (
        "repeat next TRUE FALSE NULL NA NA_integer_ NA_real_ NA_character_ NA_complex_ max min "
        "columns"
    )
    templates = {
        **_BRACES,
        "comment": "# {}",
        "assign": "{} <- {}",
        "function": "{} <- function({}) {{",
        "return": "return({})",
        "for": "for ({} in seq_len({}) - 1) {{",
        "end": "}",
        "cast": "as.numeric({})",
        "list": "c({})",
        "item": "{}[{} + 1]",
        "choice": "if ({}) {} else {}",
        "not": "!{}",
        "power": "{}^{}",
        "quotient": "{} %/% {}",
    }

    @classmethod
    def is_free(cls, name: str) -> bool:
        return name == "c" or super().is_free(name)  # a call passes over whatever is not a function

    def parts(self) -> list[str]:
        return [*super().parts(), self._for_many_points()]

    def opening(self, node: ast.FunctionDef) -> list[str]:
        return self.casts() if node.name == "boundaries" else []

    def _for_many_points(self) -> str:
        names, rest = self.program.coordinates, self.arguments
        body = [f"columns <- c({', '.join(map(json.dumps, names))})"]
        if len(names) == 1:
            body += [
                "if (is.data.frame(x) && columns %in% names(x)) x <- x[columns]",
                "if (is.data.frame(x)) stopifnot(ncol(x) == 1)",
                "x <- matrix(as.matrix(x), ncol = 1)",
            ]
        else:
            body += [
                "if (is.null(dim(x))) x <- t(x)",
                "if (!all(columns %in% colnames(x))) columns <- make.names(columns)",
                "if (any(columns %in% colnames(x))) x <- x[, columns, drop = FALSE]",
                "x <- as.matrix(x)",
            ]
        body += [
            f"stopifnot(ncol(x) == {len(names)}, is.numeric(x) || is.logical(x))",
            *self.casts(),
            "vapply(seq_len(nrow(x)), function(row) "
            f"classify_point(as.numeric(x[row, ]){rest}), 0)",
        ]
        return "\n".join([self.form("function", "classify", f"x{rest}"), *indented(body), "}"])

    def with_binding(self, node: ast.expr) -> tuple[str, Binding]:
        """A comparison with NaN is NA, which ``if`` refuses."""
        text, binding = super().with_binding(node)
        match node:
            case ast.List([]):
                return "numeric(0)", Binding.ATOM
            case ast.Compare(ops=[ast.NotEq()]):
                return f"(!isFALSE({text}))", Binding.ATOM
            case ast.Compare():
                return f"isTRUE({text})", Binding.ATOM
        return text, binding

    def number(self, value: float) -> str:
        """R may read a long decimal one bit off, and a subnormal in hexadecimal as 0."""
        if isinstance(value, int) or re.fullmatch(r"\d{1,8}\.(0|5|25|75)", repr(value)):
            return repr(value).removesuffix(".0")
        top, bottom = value.as_integer_ratio()
        if value < sys.float_info.min:
            return f"({top} * 2^-{bottom.bit_length() - 1})"
        if short := re.fullmatch(r"(\d{1,6})\.(\d{1,6})", repr(value)):
            return f"({int(short[1] + short[2])} / {10 ** len(short[2])})"
        return value.hex()


PROGRAMMING: dict[str, type[Language]] = {"python": Python, "c": C, "octave": Octave, "r": R}

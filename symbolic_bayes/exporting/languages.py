"""Python, C, Octave and R: the words of each, and what is peculiar to it."""

import ast
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from .translation import ATOM, Language, indented, names_in

ELEMENTARY = "sin cos tan asin acos atan atan2 tanh asinh acosh atanh erf erfc".split()  # noqa: SIM905
_SHARED = {name: name for name in ELEMENTARY}
_LOGIC = {"and": "&&", "or": "||"}
_BRACES = {
    "if": "if ({}) {{",
    "elif": "}} else if ({}) {{",
    "else": "}} else {{",
    "while": "while ({}) {{",
}


class Python(Language):
    """Needs only the standard library."""

    words = _SHARED
    keywords = "max min __debug__"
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
        "gap": "\n\n\n",
        "list": "[{}]",
        "item": "{}[{}]",
        "choice": "{1} if {0} else {2}",
        "not": "not {}",
        "Pow": "{} ** {}",
        "FloorDiv": "{} // {}",
    }

    @staticmethod
    def is_name(name: str) -> bool:
        return name.isidentifier() and unicodedata.is_normalized("NFKC", name)

    def parts(self) -> list[str]:
        needed = sorted(self.mentioned & vars(math).keys())
        return [f"from math import {', '.join(needed)}" if needed else "", *super().parts()]


class C(Language):
    """C99. A function that gives a list writes it to ``out``, and returns its length."""

    words = {
        **_SHARED,
        **_LOGIC,
        **{"inf": "INFINITY", "nan": "NAN", "max": "fmax", "min": "fmin", "len": "{}_count"},
        **{"exponential": "exp", "root": "sqrt", "raised": "pow", "floor_of": "floor"},
        "product_error": "fma({0}, {1}, -({0} * {1}))",
    }
    keywords = (
        "auto case char const default do double enum extern float goto inline int long register restrict "
        "short signed sizeof static struct switch typedef union unsigned void volatile asm typeof bool "
        "true false nullptr constexpr alignas alignof linux unix i386 math_errhandling MAXFLOAT"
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
        "FloorDiv": "{} / {}",
    }
    _TYPES = {
        "float": "double ",
        "int": "int ",
        "list[float]": "const double *",
        "Point": "const double *",
        "list[int]": "const int *",
    }

    @staticmethod
    def is_name(name: str) -> bool:
        return Language.is_name(name) and not re.match(
            r"(M|FP|MATH|HUGE)_[A-Z0-9]{1,}(?<!M_\d)", name
        )

    def parts(self) -> list[str]:
        return ["#include <math.h>", *super().parts()]

    def _array(self, name: str, values: ast.List) -> str:
        whole = all(re.fullmatch(r"-?\d+", self.expression(item)) for item in values.elts)
        return f"{'int' if whole else 'double'} {name}[] = {self.listed('values', values.elts)};"

    def table(self, name: str) -> str:
        return f"static const {self._array(name, self.tables[name])}"

    def function(self, node: Any) -> str:
        self.declared = {part.arg for part in node.args.args}
        arguments = [
            self._TYPES[ast.unparse(part.annotation)] + part.arg for part in node.args.args
        ]
        kind = ast.unparse(node.returns)
        arguments += ["double *out"] * (kind == "list[float]")
        scope = "" if node.name in ("classify", "boundaries") else "static "
        head = f"{scope}{'double' if kind == 'float' else 'int'} {node.name}({', '.join(arguments)}) {{"
        return "\n".join(self.block(head, node.body))

    def block(self, head: str, body: Sequence[ast.stmt], closed: bool = True) -> list[str]:
        outer = set(self.declared)
        lines = super().block(head, body, closed)
        self.declared = outer
        return lines

    def assignment(self, target: Any, value: Any, whole: bool) -> str:
        if not isinstance(target, ast.Name) or target.id in self.declared:
            return super().assignment(target, value, whole)
        self.declared.add(name := target.id)
        if isinstance(value, ast.List):
            return self._array(name, value)
        if isinstance(value, ast.Call) and value.func.id == "boundaries":  # type: ignore[attr-defined]
            lists = (
                part.value
                for part in ast.walk(self.own["boundaries"])
                if isinstance(part, ast.Return)
            )
            room = max(len(each.elts) for each in lists)  # type: ignore[union-attr]
            return f"double {name}[{room}];\nint {name}_count = {self.expression(value)[:-1]}, {name});"
        return ("int " if whole else "double ") + super().assignment(target, value, whole)

    def returned(self, value: Any) -> Iterator[str]:
        if isinstance(value, ast.List):
            yield from (f"out[{k}] = {self.expression(item)};" for k, item in enumerate(value.elts))
            value = ast.Constant(len(value.elts))
        yield from super().returned(value)


class _Vectorised(Language):
    """Its users expect ``classify`` to take many points, so that wraps ``classify_point``."""

    def __init__(self, source: str) -> None:
        super().__init__(source)
        point, *rest = self.own["classify"].args.args
        self.own["classify"].name = "classify_point"
        self.several = ast.unparse(point.annotation) == "Point"  # type: ignore[arg-type]
        self.rest = "".join(f", {part.arg}" for part in rest)
        sizes = re.search(r"all_finite\(x, (\d+)\)", source)
        self.size = sizes[1] if sizes else "1"


class Octave(_Vectorised):
    """One function file, for MATLAB too."""

    words = {
        **_SHARED,
        **_LOGIC,
        **{
            "inf": "Inf",
            "nan": "NaN",
            "!=": "~=",
            "fabs": "abs",
            "lgamma": "gammaln",
            "len": "numel",
        },
        **{"exponential": "exp", "floor_of": "floor", "square": "({})^2"},
    }
    keywords = (
        "case catch classdef do endfor endfunction endif endwhile endswitch endparfor endspmd endclassdef "
        "endmethods endproperties endevents endenumeration endarguments end_try_catch end_unwind_protect "
        "otherwise parfor persistent spmd switch until unwind_protect unwind_protect_cleanup max min "
        "arrayfun size error double isvector"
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
        "list": "[{}]",
        "item": "{}({} + 1)",
        "choice": "choose({}, {}, {})",
        "not": "~{}",
        "Pow": "{}^{}",
        "FloorDiv": "floor({} / {})",
    }

    def parts(self) -> list[str]:
        body = [f"out = arrayfun(@(x) classify_point(x{self.rest}), double(x));"]
        if self.several:
            body = [
                "if isvector(x), x = x(:).'; end",
                f"if size(x, 2) ~= {self.size}, error('x must have {self.size} columns'); end",
                f"out = arrayfun(@(row) classify_point(double(x(row, :)){self.rest}), (1:size(x, 1)).');",
            ]
        results = "out"
        if "boundaries" in self.own:
            results = "[out, points]"
            body.append(f"points = boundaries({self.rest[2:]});")
        parts = [
            "\n".join([f"function {results} = classify(x{self.rest})", *indented(body), "end"])
        ]
        parts += map(self.function, reversed(self.functions.values()))
        if any("choose(" in part for part in parts):
            parts.append("function out = choose(test, yes, out)\n    if test, out = yes; end\nend")
        return parts

    def function(self, node: ast.FunctionDef) -> str:
        head, *body = (
            super()
            .function(node)
            .removesuffix("\n    return;\nend")
            .removesuffix("\nend")
            .split("\n")
        )
        tables = [
            f"persistent {name};\nif isempty({name})\n{indented([self.table(name)])[0]}\nend"
            for name in sorted(names_in(node) & self.tables.keys())
        ]
        return "\n".join([head, *indented(tables), *body, "end"])


class R(_Vectorised):
    """Base R."""

    words = {
        **_SHARED,
        **_LOGIC,
        **{"inf": "Inf", "nan": "NaN", "fabs": "abs", "isfinite": "is.finite", "isnan": "is.na"},
        **{"len": "length", "exponential": "exp", "floor_of": "floor", "square": "({})^2"},
        **{"erfc": "(2 * pnorm(-sqrt(2) * ({})))", "erf": "(sign({0}) * pchisq(2 * ({0})^2, 1))"},
    }
    keywords = (
        "repeat next TRUE FALSE NULL NA NA_integer_ NA_real_ NA_character_ NA_complex_ max min"
    )
    templates = {
        **_BRACES,
        "comment": "# {}",
        "assign": "{} <- {}",
        "function": "{} <- function({}) {{",
        "return": "return({})",
        "for": "for ({} in seq_len({}) - 1) {{",
        "end": "}",
        "list": "c({})",
        "item": "{}[{} + 1]",
        "choice": "if ({}) {} else {}",
        "not": "!{}",
        "Pow": "{}^{}",
        "FloorDiv": "{} %/% {}",
    }

    @classmethod
    def is_free(cls, name: str) -> bool:
        return name == "c" or super().is_free(name)  # a call passes over whatever is not a function

    def parts(self) -> list[str]:
        body = [f"vapply(as.numeric(x), function(x) classify_point(x{self.rest}), 0)"]
        if self.several:
            body = [
                "x <- if (is.null(dim(x))) matrix(x, nrow = 1) else as.matrix(x)",
                f"stopifnot(ncol(x) == {self.size})",
                f"vapply(seq_len(nrow(x)), function(row) classify_point(as.numeric(x[row, ]){self.rest}), 0)",
            ]
        return [
            *super().parts(),
            "\n".join([self.form("function", "classify", f"x{self.rest}"), *indented(body), "}"]),
        ]

    def number(self, value: float) -> str:
        """R may read a long decimal one bit off, and a subnormal in hexadecimal as 0."""
        if isinstance(value, int) or re.fullmatch(r"\d{1,8}\.(0|5|25|75)", repr(value)):
            return repr(value).removesuffix(".0")
        top, bottom = value.as_integer_ratio()
        if value < 2.0**-1022:
            return f"({top} * 2^-{bottom.bit_length() - 1})"
        if short := re.fullmatch(r"(\d{1,6})\.(\d{1,6})", repr(value)):
            return f"({int(short[1] + short[2])} / {10 ** len(short[2])})"
        return value.hex()

    def bound(self, node: Any) -> tuple[str, int]:
        """A comparison with NaN is NA, which ``if`` refuses."""
        text, power = super().bound(node)
        if isinstance(node, ast.List) and not node.elts:
            return "numeric(0)", ATOM
        if isinstance(node, ast.Compare):
            return (
                f"(!isFALSE({text}))" if isinstance(node.ops[0], ast.NotEq) else f"isTRUE({text})"
            ), ATOM
        return text, power


PROGRAMMING: dict[str, type[Language]] = {"python": Python, "c": C, "octave": Octave, "r": R}

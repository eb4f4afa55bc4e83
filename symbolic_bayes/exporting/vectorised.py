"""Octave and R, whose ``classify`` takes many points at once."""

import ast
import json
import re
import sys

from .languages import BRACES, LIKE_C
from .translation import Binding, Language, indented, names_in

_LIKE_OCTAVE = LIKE_C | {"inf": "Inf", "nan": "NaN", "fabs": "abs", "square": "({})^2"}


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
        "case catch classdef do elseif endfor endfunction endif endwhile endswitch endparfor "
        "endspmd endclassdef endmethods endproperties endevents endenumeration endarguments "
        "end_try_catch end_unwind_protect otherwise parfor persistent spmd switch until "
        "unwind_protect unwind_protect_cleanup max min arrayfun size error isvector isempty"
    )
    continuation = " ..."
    templates = {
        "comment": "% {}",
        "assign": "{} = {};",
        "function": "function out = {}({})",
        "return": "out = {};\nreturn;",
        "if": "if {}",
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
        parts = [self._for_many_points(), *map(self.written, reversed(functions))]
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
            table = indented([self.table(name)])
            lines += [f"persistent {name};", f"if isempty({name})", *table, "end"]
        *steps, last = node.body
        if isinstance(last, ast.Return) and last.value is not None:
            last = ast.Assign([ast.Name("out")], last.value)
        lines += self.body([*steps, last])
        return "\n".join([self.signature(node), *indented(lines), "end"])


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
        **BRACES,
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

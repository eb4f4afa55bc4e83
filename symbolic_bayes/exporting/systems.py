"""Maple and Mathematica: the words of each, and what is peculiar to it."""

import re

import sympy

from .._exact.functions import FUNCTIONS, SpecialFunction
from .algebra import Spelling, System


class Maple(System):
    """For Maple's ``read``."""

    marks = {"==": "=", "!=": "<>"}
    templates = {
        "comment": "# {}",
        "constant": "{} := {}:",
        "function": "{} := ({}) -> {}:",
        "argument": "{}",
        "call": "{}({})",
        "list": "[{}]",
        "piecewise": "piecewise({},{})",
        "branch": "{1}, {0}",
        "sqrt": "sqrt({})",
        "slot": "_Z",
        "Root": "RootOf({}, {} .. {})",
        "Integral": "Int({}, {} = {} .. {})",
        "Sum": "Sum({}, {} = {} .. {})",
        "BooleanTrue": "true",
        "BooleanFalse": "false",
        "Pi": "Pi",
        "Exp1": "exp(1)",
        "EulerGamma": "gamma",
        "Infinity": "infinity",
        "NaN": "undefined",
    }
    _KEYWORDS = (
        "and assuming break by catch description do done elif else end error export fi finally for "
        "from global if implies in intersect local minus mod module next not od option options or "
        "proc quit read return save stop subset then to try union until use uses while xor I D Pi "
        "gamma Catalan FAIL Digits args nargs And Or Not hypergeom"
    )

    @staticmethod
    def spelling(entry: SpecialFunction) -> Spelling:
        return Spelling(entry.maple or "", entry.maple_definition)

    @classmethod
    def is_free(cls, name: str) -> bool:
        functions = (cls.spelling(entry).word for entry in FUNCTIONS.values())
        spelt = " ".join([cls._KEYWORDS, *cls.templates.values(), *functions])
        legal = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
        return bool(legal) and name not in re.findall(r"\w+", spelt) and super().is_free(name)

    def _print_zeta(self, call: sympy.zeta) -> str:
        """Maple's Zeta(n, z) is a derivative, and Hurwitz's function is Zeta(0, s, a)."""
        arguments = call.args if len(call.args) == 1 else (sympy.S.Zero, *call.args)
        return self._call(FUNCTIONS[sympy.zeta], arguments)

    def _print_ComplexRootOf(self, root: sympy.CRootOf) -> str:
        """Maple numbers roots in another order, so this one is named by an isolating interval."""
        low, high = root.poly.intervals()[root.index][0]
        return self.form("Root", self._in_slot(root.expr, root.poly.gen), low, high)


class Mathematica(System):
    """For Mathematica's ``Get``."""

    templates = {
        "comment": "(* {} *)",
        "constant": "{} = {};",
        "function": "{}[{}] := {};",
        "argument": "{}_",
        "call": "{}[{}]",
        "list": "{{{}}}",
        "piecewise": "Piecewise[{{{}}},{}]",
        "branch": "{{{}, {}}}",
        "sqrt": "Sqrt[{}]",
        "slot": "#1",
        "Root": "Root[{{({0}) &, {3}}}]",
        "algebraic": "Root[({}) &, {}]",
        "Integral": "Integrate[{}, {{{}, {}, {}}}]",
        "Sum": "Sum[{}, {{{}, {}, {}}}]",
        "BooleanTrue": "True",
        "BooleanFalse": "False",
        "Pi": "Pi",
        "Exp1": "E",
        "EulerGamma": "EulerGamma",
        "Infinity": "Infinity",
        "NaN": "Indeterminate",
    }

    @staticmethod
    def spelling(entry: SpecialFunction) -> Spelling:
        return Spelling(entry.mathematica or "", entry.mathematica_definition)

    @classmethod
    def is_free(cls, name: str) -> bool:
        """Every name of Mathematica's own begins with a capital, and ``_`` makes a pattern."""
        return bool(re.fullmatch(r"[a-z][A-Za-z0-9]*", name)) and super().is_free(name)

    def comment(self, text: str) -> str:
        return super().comment(text.replace("(*", "( *").replace("*)", "* )"))

    def spelt(self, name: str) -> str:
        return re.sub(r"_(.)", lambda found: found[1].upper(), name)


SYSTEMS: dict[str, type[System]] = {"maple": Maple, "mathematica": Mathematica}

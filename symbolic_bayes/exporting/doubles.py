"""Print SymPy formulas as arithmetic in doubles, in the Python that ``translation`` reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from sympy import Add, Expr, Mul, S, Symbol
from sympy.printing.str import StrPrinter

from .._documents.printers import one_line
from .._exact.quantities import BASE_BITS, from_expr, to_double
from .._numerics import precision
from ..errors import InvalidInput
from .languages import ELEMENTARY
from .logarithms import POSITIVE, call, elementary, log_size, split, unguarded

LONGEST_SUM = 40  # a longer one is bracketed in halves, since parsers recurse on each term


def double(number: Any) -> float:
    """Return the double nearest to a real constant."""
    if number.is_infinite:
        return float(number)
    with precision(BASE_BITS):
        return to_double(from_expr(number))


class Doubles(StrPrinter):
    """Constants are rounded once, from their exact values. Every compound is printed in brackets."""

    printmethod = "_doubles"

    def __init__(self, names: Mapping[Symbol, str], variables: Sequence[Symbol]) -> None:
        super().__init__()
        self.parameters, self.variables = names, variables
        coordinates = ["x"] if len(variables) == 1 else [f"x[{k}]" for k in range(len(variables))]
        self.names = {**names, **dict(zip(variables, coordinates))}

    def __call__(self, expr: Any) -> str:
        """Return the code of a formula, a condition, or a list of formulas."""
        return self._print(
            unguarded(sympy.Tuple(*expr) if isinstance(expr, list | tuple) else S(expr))
        )

    def signature(self, name: str, result: str, point: bool = True) -> str:
        """Return the first line of a function of the parameters, and perhaps of a point."""
        first = [f"x: {'float' if len(self.variables) == 1 else 'Point'}"] * point
        return f"def {name}({', '.join(first + [f'{p}: float' for p in self.parameters.values()])}) -> {result}:"

    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, Expr) and expr.is_number:
            return f"({double(expr)!r})"
        if expr in self.names:
            return self.names[expr]
        return super()._print(expr, **settings)

    def _call(self, name: str, *arguments: Any) -> str:
        return f"{name}({', '.join(map(self._print, arguments))})"

    def _print_Call(self, expr: Any) -> str:
        name, *arguments = expr.args
        if name.name in ("int", "name"):
            return str(arguments[0])
        return self._call(name.name, *arguments)

    def _print_Tuple(self, items: Any) -> str:
        return f"[{', '.join(map(self._print, items))}]"

    def _print_Add(self, expr: Expr) -> str:
        numbers, terms = sympy.sift(
            expr.as_ordered_terms(), lambda term: term.is_number, binary=True
        )
        return self._sum(terms + [Add(*numbers)] * bool(numbers))

    def _sum(self, terms: list[Expr]) -> str:
        if len(terms) > LONGEST_SUM:
            return (
                f"({self._sum(terms[: len(terms) // 2])} + {self._sum(terms[len(terms) // 2 :])})"
            )
        negative = [
            double(t) < 0 if t.is_number else t.as_coeff_Mul()[0].is_negative for t in terms
        ]
        (sign, first), *rest = sorted(zip(negative, terms), key=lambda pair: pair[0])
        others = (
            f" - {self._print(-term)}" if sign else f" + {self._print(term)}" for sign, term in rest
        )
        return f"({self._print(first)}{''.join(others)})"

    def _print_Mul(self, expr: Expr) -> str:
        numbers, factors = sympy.sift(
            Mul.make_args(expr), lambda factor: factor.is_number, binary=True
        )
        return self._product(Mul(*numbers), factors)

    def _product(self, number: Expr, factors: Sequence[Expr]) -> str:
        below, above = sympy.sift(
            factors, lambda f: f.is_Pow and f.exp.is_Rational and f.exp.p < 0, binary=True
        )
        tops = list(map(self._print, above))
        bottoms = [self._power(factor.base, -factor.exp) for factor in below]
        if number.is_Rational and number.q > 1 and abs(number.p) == 1 and number.q < 1000:
            number, bottoms = S(number.p), [f"{number.q}.0", *bottoms]
        if abs(number) == 1 and tops:
            top = "-" * (number == -1) + " * ".join(tops)
        else:
            top = " * ".join([self._print(number), *tops])
        if any(factor.has(*self.variables) for factor in below):
            return f"divide({top}, {' * '.join(bottoms)})"
        return f"({top} / ({' * '.join(bottoms)}))" if bottoms else f"({top})"

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        if expr.exp.is_Rational and expr.exp < 0:
            return self._product(S.One, [expr])
        return self._power(*expr.args)

    def _power(self, base: Expr, exponent: Expr) -> str:
        if exponent in (1, 2, S.Half):
            return self._call({1: "", 2: "square", S.Half: "root"}[exponent], base)
        return self._call("raised", base, exponent)

    def _print_Piecewise(self, expr: Expr) -> str:
        branches: list[str] = []
        for value, condition in expr.args:
            if condition is S.true:
                return f"({''.join(branches)}{self._print(value)})"
            branches.append(f"{self._print(value)} if {self._print(condition)} else ")
        return f"({''.join(branches)}nan)"

    def _print_Relational(self, relation: Any) -> str:
        return f"({self._print(relation.lhs)} {relation.rel_op} {self._print(relation.rhs)})"

    def _joined(self, word: str, condition: Any) -> str:
        """Short conditions go first, since they keep the long ones from dividing by 0."""
        parts = sorted(map(self._print, condition.args), key=lambda text: (len(text), text))
        return f"({f' {word} '.join(parts)})"

    def _print_And(self, condition: Any) -> str:
        return self._joined("and", condition)

    def _print_Or(self, condition: Any) -> str:
        return self._joined("or", condition)

    def _print_Not(self, condition: Any) -> str:
        return f"(not {self._print(condition.args[0])})"

    def _print_ITE(self, condition: Any) -> str:
        return self._print(condition.to_nnf())

    def _print_BooleanTrue(self, _: Any) -> str:
        return "(0 == 0)"

    def _print_BooleanFalse(self, _: Any) -> str:
        return "(0 != 0)"

    def _print_Max(self, expr: Expr) -> str:
        first, *rest = expr.args
        return self._call(type(expr).__name__.lower(), first, expr.func(*rest, evaluate=False))

    _print_Min = _print_Max

    def _print_LambertW(self, expr: Expr) -> str:
        return self._call(
            "lambert_w", *split(expr.args[0]), expr.args[1] if expr.args[1:] else S.Zero
        )

    def _print_Floor(self, expr: Expr) -> str:
        return self._call("whole_part", *expr.args)

    def _print_Function(self, expr: Expr) -> str:
        names = {
            sympy.exp: "exponential",
            sympy.log: "ln",
            sympy.Abs: "fabs",
            sympy.floor: "floor_of",
        }
        name = next(
            (word for kind, word in names.items() if isinstance(expr, kind)), type(expr).__name__
        )
        if name in ELEMENTARY or name in names.values():
            return self._call(name, *expr.args)
        if isinstance(expr, POSITIVE):
            return self._print(call("exponential", log_size(expr)))
        if (simpler := elementary(expr)) is not None:
            return self._print(simpler)
        return self._print_Basic(expr)

    def _print_Basic(self, expr: Any) -> str:
        raise InvalidInput(
            f"exported code has no form for {one_line(expr):.80}; in one dimension, give the parameters "
            "values with Problem.subs; or export to maple or mathematica"
        )

    _print_Integral = _print_Sum = _print_Contains = _print_Xor = _print_Basic

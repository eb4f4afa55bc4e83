"""Turn SymPy formulas into syntax trees of arithmetic in doubles."""

import ast
from collections.abc import Mapping, Sequence

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol
from sympy.logic.boolalg import Boolean
from sympy.printing.printer import Printer

from .._arrays.logarithms import has_stable_log
from .._arrays.values import nearest_double
from .._exact.functions import entry_of
from .._exact.prints_as import unguarded
from . import syntax
from .logarithms import is_exponential, log_size, no_form_for

LONGEST_SUM = 40  # a longer one is bracketed in halves, since parsers recurse on each term
SHORT_DIVISOR = 1000  # x/3 is easier to read than 0.333...*x, and is rounded once

_RELATIONS = {"<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE, "==": ast.Eq, "!=": ast.NotEq}


class CodePrinter(Printer):
    """Prints to trees, not to text. Constants are rounded once, from their exact values."""

    def __init__(self, names: Mapping[Symbol, str], variables: Sequence[Symbol]) -> None:
        super().__init__()
        self.parameters, self.variables = names, variables
        self.arguments: list[ast.expr] = [ast.Name(name) for name in names.values()]
        self._symbols = dict(zip(names, self.arguments))
        if len(variables) == 1:
            self._symbols[variables[0]] = ast.Name("x")
        else:
            self._symbols |= {x: syntax.expression("x[k]", k=k) for k, x in enumerate(variables)}

    def __call__(self, expr: Basic | Sequence[Expr]) -> ast.expr:
        """Return the code of a formula, a condition, or a list of formulas."""
        return self._print(unguarded(expr if isinstance(expr, Basic) else sympy.Tuple(*expr)))

    def function(self, name: str, result: str, body: syntax.Block) -> ast.FunctionDef:
        """Return a function of the parameters."""
        return syntax.function(name, dict.fromkeys(self.parameters.values(), "float"), result, body)

    def program(
        self,
        body: syntax.Block,
        tables: Mapping[str, Sequence[float]] | None = None,
        functions: Sequence[ast.FunctionDef] = (),
    ) -> syntax.Program:
        """Return a program whose ``classify`` has this body, for a point that is finite."""
        size, parameters = len(self.variables), list(self.parameters.values())
        finite = syntax.expression("isfinite(x)" if size == 1 else "all_finite(x, d)", d=size)
        body = syntax.statements("if not finite: return -1", finite=finite) + body
        arguments = {"x": "float" if size == 1 else "Point"} | dict.fromkeys(parameters, "float")
        classify = syntax.function("classify", arguments, "int", body)
        coordinates = [variable.name for variable in self.variables]
        return syntax.Program(tables or {}, [*functions, classify], coordinates, parameters)

    def _print(self, expr: Basic, **settings: object) -> ast.expr:
        if isinstance(expr, Expr) and expr.is_number:
            return syntax.operand(nearest_double(expr))
        if expr in self._symbols:
            return self._symbols[expr]
        return super()._print(expr, **settings)

    def _call(self, name: str, *arguments: Basic) -> ast.expr:
        return syntax.call(name, *map(self._print, arguments))

    def _print_RuntimeCall(self, expr: Expr) -> ast.expr:
        return self._call(expr.args[0].name, *expr.args[1:])

    def _print_Index(self, expr: Expr) -> ast.expr:
        return syntax.operand(int(expr.args[0]))

    def _print_ArrayName(self, expr: Expr) -> ast.expr:
        return ast.Name(expr.args[0].name)

    def _print_Tuple(self, items: sympy.Tuple) -> ast.expr:
        return ast.List(list(map(self._print, items)))

    def _print_Add(self, expr: Expr) -> ast.expr:
        numbers, terms = sympy.sift(expr.as_ordered_terms(), lambda t: t.is_number, binary=True)
        return self._sum([*terms, Add(*numbers)] if numbers else terms)

    def _sum(self, terms: Sequence[Expr]) -> ast.expr:
        if len(terms) > LONGEST_SUM:
            half = len(terms) // 2
            return ast.BinOp(self._sum(terms[:half]), ast.Add(), self._sum(terms[half:]))
        first, *others = sorted(terms, key=_is_subtracted)
        total = self._print(first)
        for term in others:
            if _is_subtracted(term):
                total = ast.BinOp(total, ast.Sub(), self._print(-term))
            else:
                total = ast.BinOp(total, ast.Add(), self._print(term))
        return total

    def _print_Mul(self, expr: Expr) -> ast.expr:
        return self._product(Mul.make_args(expr))

    def _product(self, factors: Sequence[Expr]) -> ast.expr:
        numbers, others = sympy.sift(factors, lambda factor: factor.is_number, binary=True)
        below, above = sympy.sift(others, _is_divisor, binary=True)
        number = Mul(*numbers)
        tops = list(map(self._print, above))
        bottoms = [self._power(factor.base, -factor.exp) for factor in below]
        if number.is_Rational and abs(number.p) == 1 and 1 < number.q < SHORT_DIVISOR:
            bottoms.insert(0, syntax.operand(float(number.q)))
            number = S(number.p)
        if number == -1 and tops:
            tops[0] = ast.UnaryOp(ast.USub(), tops[0])
        elif number != 1 or not tops:
            tops.insert(0, self._print(number))
        top = syntax.chain(ast.Mult(), tops)
        if not bottoms:
            return top
        bottom = syntax.chain(ast.Mult(), bottoms)
        if any(factor.has(*self.variables) for factor in below):  # Python raises on x/0
            return syntax.call("divide", top, bottom)
        return ast.BinOp(top, ast.Div(), bottom)

    def _print_Pow(self, expr: Expr) -> ast.expr:
        return self._product([expr]) if _is_divisor(expr) else self._power(*expr.args)

    def _power(self, base: Expr, exponent: Expr) -> ast.expr:
        if exponent == 1:
            return self._print(base)
        if exponent in (2, S.Half):
            return self._call("square" if exponent == 2 else "root", base)
        return self._call("raised", base, exponent)

    def _print_Piecewise(self, expr: Expr) -> ast.expr:
        found: ast.expr = ast.Name("nan")
        for value, test in reversed([(self._print(value), test) for value, test in expr.args]):
            found = value if test is S.true else ast.IfExp(self._print(test), value, found)
        return found

    def _print_Relational(self, relation: sympy.Rel) -> ast.expr:
        operator = _RELATIONS[relation.rel_op]()
        return ast.Compare(self._print(relation.lhs), [operator], [self._print(relation.rhs)])

    def _print_And(self, condition: Boolean) -> ast.expr:
        """Short conditions go first, since they keep the long ones from dividing by 0."""
        parts = sorted(map(self._print, sympy.ordered(condition.args)), key=syntax.size)
        return syntax.joined(ast.And() if isinstance(condition, sympy.And) else ast.Or(), parts)

    _print_Or = _print_And

    def _print_Not(self, condition: Boolean) -> ast.expr:
        return ast.UnaryOp(ast.Not(), self._print(condition.args[0]))

    def _print_ITE(self, condition: Boolean) -> ast.expr:
        return self._print(condition.to_nnf())

    _print_Xor = _print_ITE

    def _print_BooleanAtom(self, truth: Boolean) -> ast.expr:
        return syntax.expression("0 == 0" if truth else "0 != 0")

    def _print_MinMaxBase(self, expr: Expr) -> ast.expr:
        first, *rest = expr.args
        name = "max" if isinstance(expr, sympy.Max) else "min"
        return self._call(name, first, expr.func(*rest, evaluate=False))

    def _print_LambertW(self, expr: Expr) -> ast.expr:
        large, rest = sympy.sift(Mul.make_args(expr.args[0]), is_exponential, binary=True)
        return self._call("lambert_w", Mul(*rest), Add(*map(log_size, large)), branch_of(expr))

    def _print_Floor(self, expr: Expr) -> ast.expr:
        return self._call("whole_part", *expr.args)

    def _print_Function(self, expr: Expr) -> ast.expr:
        entry = entry_of(expr)
        if entry and entry.code:
            name = entry.code if isinstance(entry.code, str) else entry.code.__name__
            return self._call(name, *expr.args)
        if has_stable_log(expr):
            return self._call("exponential", log_size(expr))
        if entry and entry.rewrite:
            return self._print(entry.rewrite(*expr.args))
        raise no_form_for(expr)

    def _print_Basic(self, expr: Basic) -> ast.expr:
        raise no_form_for(expr)


def branch_of(lambert_w: Expr) -> Expr:
    """Return the branch of a Lambert W: 0 or -1."""
    return lambert_w.args[1] if len(lambert_w.args) > 1 else S.Zero


def _is_subtracted(term: Expr) -> bool:
    return nearest_double(term) < 0 if term.is_number else bool(term.as_coeff_Mul()[0].is_negative)


def _is_divisor(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp.p < 0)

"""Print closed forms so that they keep their digits next to a degenerate value, such as two equal variances.

The textbook root of a quadratic loses every digit there, and so do s**2 - 1, log(a/b) and
log(gamma(a)/gamma(b)). Each is written in a form whose differences are exact in doubles.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from .doubles import Doubles
from .logarithms import is_exponential

LARGEST_FACTORED = 120  # operations


def _in_symbols(expr: Expr, method: Any) -> Expr:
    """Apply a method for rational functions, with every other part standing as a symbol of its own."""
    stand_ins: dict[Expr, Symbol] = {}

    def masked(part: Expr) -> Expr:
        if part.is_Rational or part.is_Symbol:
            return part
        if (
            part.is_Add
            or part.is_Mul
            or (part.is_Pow and part.exp.is_Integer and abs(part.exp) < 9)
        ):
            return part.func(*map(masked, part.args))
        return stand_ins.setdefault(part, Symbol(f" {len(stand_ins)}"))

    if sympy.count_ops(inner := masked(expr)) > LARGEST_FACTORED:
        return expr
    found, parts = method(inner), {symbol: part for part, symbol in stand_ins.items()}
    return Mul(*(factor.xreplace(parts) for factor in Mul.make_args(found)), evaluate=False)


def _factors(expr: Expr) -> list[Expr]:
    return [
        part
        for factor in Mul.make_args(_in_symbols(expr, sympy.factor))
        for part in Mul.make_args(factor)
    ]


def _has_root(term: Expr) -> bool:
    return any(f.is_Pow and f.exp == S.Half and not f.is_number for f in Mul.make_args(term))


def _is_small_log(term: Expr) -> bool:
    count, rest = term.as_coeff_Mul()
    return isinstance(rest, sympy.log) and count.is_Integer and abs(count.p) < 5


def _repeated(term: Expr) -> list[Expr]:
    """Return the factors of a term, with x**2 as x and x."""
    found = []
    for factor in Mul.make_args(term):
        whole = factor.is_Pow and factor.exp.is_Integer and 0 < factor.exp < 9
        found += [factor.base] * factor.exp if whole else [factor]
    return found


class Careful(Doubles):
    """``anchors`` are values of parameters at which the cases change. ``steps`` gathers named parts."""

    def __init__(self, code: Doubles, anchors: Mapping[Symbol, Expr]) -> None:
        super().__init__(code.parameters, code.variables)
        self.anchors = anchors
        self.steps: dict[str, str] | None = None

    def stepwise(self, formulas: Sequence[Expr]) -> list[str]:
        """Return statements that work out the shared parts of some formulas, and return the formulas."""
        self.steps = {}
        result = self(formulas)
        steps, self.steps = self.steps, None
        return [*(f"{name} = {text}" for text, name in steps.items()), f"return {result}"]

    def _named(self, text: str) -> str:
        if self.steps is None or len(text) < 20:
            return text
        return self.steps.setdefault(text, f"part{len(self.steps) + 1}")

    def _print_Add(self, expr: Expr) -> str:
        logs, others = sympy.sift(expr.args, _is_small_log, binary=True)
        if len(logs) > 1 and not Add(*logs).is_number:
            powers = (
                rest.args[0] ** count for count, rest in (term.as_coeff_Mul() for term in logs)
            )
            return self._print(Add(*others, sympy.log(Mul(*powers), evaluate=False)))
        roots, others = sympy.sift(expr.args, _has_root, binary=True)
        if len(roots) == 1:
            rest, root = Add(*others), roots[0]
            squares = self._product_of(_factors(rest**2 - root**2))
            return f"stable_sum({self._named(self._print(rest))}, {self._print(root)}, {self._named(squares)})"
        factors = _factors(expr)
        if len(factors) == 1 and not factors[0].is_Add:
            return self._print(factors[0])
        sums = [factor for factor in factors if not factor.is_number]
        if len(sums) == 1 and sums[0].is_Add:  # it has no factors, so it stays as it was written
            content, primitive = expr.primitive()
            text = self._polynomial(primitive.args)
            return text if content == 1 else f"({self._print(content)} * {text})"
        return self._product_of(factors)

    def _product_of(self, factors: Iterable[Expr]) -> str:
        numbers, others = sympy.sift(factors, lambda factor: factor.is_number, binary=True)
        return self._product(Mul(*numbers), others)

    def _polynomial(self, terms: Sequence[Expr]) -> str:
        numbers, others = sympy.sift(terms, lambda term: term.is_number, binary=True)
        slope, rest = others[0].as_coeff_Mul()
        if len(others) == 1 and abs(slope) != 1:  # 10*s - 1 must be 0 at s = 0.1
            return f"({self._print(slope)} * {self._sum([rest, Add(*numbers) / slope])})"
        plain = [term for term in terms if term.is_polynomial()]
        if len(plain) < 2 or all(term.as_coeff_Mul()[1].is_Atom for term in plain):
            return super()._print_Add(Add(*terms))
        rows = [*map(_repeated, others), *[[Add(*numbers)]] * bool(numbers)]
        width = max(map(len, rows))
        padded = [factor for row in rows for factor in [*row, *[S.One] * (width - len(row))]]
        return self._named(
            f"sum_of_products({self._print(sympy.Tuple(*padded))}, {len(rows)}, {width})"
        )

    def _split(self, product: Expr) -> tuple[Expr, list[str]]:
        """Return the moderate factor of a product, and terms that add up to the logarithm of the others."""
        large, rest = sympy.sift(Mul.make_args(product), is_exponential, binary=True)
        exponent = S.Zero
        gammas: dict[bool, list[Expr]] = {True: [], False: []}  # above the line, and below it
        for base, power in (factor.as_base_exp() for factor in large):
            if isinstance(base, sympy.gamma) and power.is_Integer:
                gammas[bool(power > 0)] += base.args * abs(power)
            elif isinstance(base, sympy.beta) and abs(power) == 1:
                gammas[power == 1] += base.args
                gammas[power != 1].append(Add(*base.args))
            else:
                exponent += power * (1 if base is S.Exp1 else sympy.log(base, evaluate=False))
        ratios = []
        for top, bottom in self._paired(gammas[True], gammas[False]):
            if top is None or bottom is None:  # a lone one is measured from its value at the anchor
                anchor = S((top or bottom).xreplace(self.anchors))
                anchor = anchor if anchor.is_Rational and 0 < anchor <= 20 else S.One
                rest.append(sympy.gamma(anchor) ** (1 if bottom is None else -1))
                top, bottom = top or anchor, bottom or anchor
            ratios += [self._call("log_gamma_ratio", top, bottom, top - bottom)] * (top != bottom)
        return Mul(*rest), [self._print(exponent)] * (exponent != 0) + ratios

    def _paired(self, tops: list[Expr], bottoms: list[Expr]) -> Iterator[tuple[Any, Any]]:
        """Pair arguments of the gamma function, first those that are equal, then those equal at an anchor."""
        for values in [
            {},
            *({symbol: value} for symbol, value in self.anchors.items()),
            self.anchors,
        ]:
            for top in tops[:]:
                if twins := [bottom for bottom in bottoms if (top - bottom).xreplace(values) == 0]:
                    tops.remove(top)
                    bottoms.remove(twins[0])
                    yield top, twins[0]
        yield from zip_longest(tops, bottoms)

    def _print_log(self, expr: Expr) -> str:
        argument = expr.args[0]
        if is_exponential(argument) and not (
            argument.is_Pow or isinstance(argument, sympy.gamma | sympy.beta)
        ):
            return super()._print_Function(expr)
        rest, terms = self._split(argument)
        top, bottom = _in_symbols(rest, sympy.together).as_numer_denom()
        if rest.is_number or (bottom == 1 and top.is_Symbol):
            terms += [
                self._call("ln", rest) if rest.free_symbols else self._print(sympy.log(rest))
            ] * (rest != 1)
        elif (top - bottom).has(sympy.log) or _has_root(top) or _has_root(bottom):
            terms.append(self._call("ln", rest))
        else:
            terms.append(self._call("log_ratio", top, bottom, top - bottom))
        return self._named(f"({' + '.join(terms) or 0.0})")

    def _print_Mul(self, expr: Expr) -> str:
        if not any(is_exponential(factor) for factor in Mul.make_args(expr)):
            return super()._print_Mul(expr)
        rest, terms = self._split(expr)
        return f"({'' if rest == 1 else self._print(rest) + ' * '}exponential({' + '.join(terms) or 0.0}))"

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        return self._print_Mul(expr) if is_exponential(expr) else super()._print_Pow(expr)

    def _power(self, base: Expr, exponent: Expr) -> str:
        text = super()._power(base, exponent)
        return self._named(text) if exponent == S.Half else text

    def _print_LambertW(self, expr: Expr) -> str:
        rest, terms = self._split(expr.args[0])
        factor, exponent = self._named(self._print(rest)), self._named(" + ".join(terms) or "0.0")
        return f"lambert_w({factor}, {exponent}, {float(expr.args[1]) if expr.args[1:] else 0.0})"

    def _print_Relational(self, relation: Any) -> str:
        if relation.lhs.is_Symbol and relation.rhs.is_Atom:
            return super()._print_Relational(relation)
        return f"({self._print(relation.lhs - relation.rhs)} {relation.rel_op} 0.0)"

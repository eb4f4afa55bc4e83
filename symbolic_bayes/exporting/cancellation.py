"""Print closed forms so that they keep their digits next to a degenerate value.

The textbook root of a quadratic loses every digit near two equal variances, and so do s**2 - 1,
log(a/b) and log(gamma(a)/gamma(b)). Exported code cannot fall back on more precision, so each is
written in a form whose differences are exact in doubles.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from .._exact.forms import Exp
from .._exact.tidying import factored, length, masked, unmasked
from . import syntax
from .logarithms import is_exponential, log_size
from .printer import CodePrinter, branch_of

LARGEST_FACTORED = 120  # operations; factoring a longer formula takes seconds
MAX_EXPANDED_POWER = 8
MAX_LOG_MULTIPLE = 4  # k*log(a) joins other logarithms as a**k, if that cannot overflow
MAX_EXACT_GAMMA = 20  # gamma of a larger anchor would be too large a factor
SHORTEST_NAMED = 6  # nodes; a shorter part is easier to read in place


class StablePrinter(CodePrinter):
    """``anchors`` are the values of parameters at which the cases change."""

    def __init__(self, plain: CodePrinter, anchors: Mapping[Symbol, Expr]) -> None:
        super().__init__(plain.parameters, plain.variables)
        self.anchors = anchors
        self._parts: dict[str, tuple[str, ast.expr]] | None = None  # while parts are being named

    def returning(self, formulas: Sequence[Expr]) -> syntax.Block:
        """Return statements that work out the shared parts of some formulas, and return those."""
        self._parts = {}
        result = self(formulas)
        parts, self._parts = self._parts, None
        return [*(syntax.assign(name, part) for name, part in parts.values()), ast.Return(result)]

    def _named(self, part: ast.expr) -> ast.expr:
        if self._parts is None or syntax.size(part) < SHORTEST_NAMED:
            return part
        name, _ = self._parts.setdefault(ast.dump(part), (f"part{len(self._parts) + 1}", part))
        return ast.Name(name)

    def _print_Add(self, expr: Expr) -> ast.expr:
        logs, others = sympy.sift(expr.args, _is_small_multiple_of_log, binary=True)
        if len(logs) > 1 and not Add(*logs).is_number:
            powers = (log.args[0] ** count for count, log in (t.as_coeff_Mul() for t in logs))
            return self._print(Add(*others, sympy.log(Mul(*powers), evaluate=False)))
        roots, others = sympy.sift(expr.args, _has_root, binary=True)
        if len(roots) == 1:  # a + b = (a**2 - b**2)/(a - b), when their signs differ
            rest, root = Add(*others), roots[0]
            squares = self._named(self._product(_factors(rest**2 - root**2)))
            first = self._named(self._print(rest))
            return syntax.call("stable_sum", first, self._print(root), squares)
        factors = _factors(expr)
        if len(factors) == 1 and not factors[0].is_Add:
            return self._print(factors[0])
        varying = [factor for factor in factors if not factor.is_number]
        if len(varying) == 1 and varying[0].is_Add:  # irreducible, so it stays as it was written
            content, primitive = expr.primitive()
            return self._times(content, self._polynomial(primitive.args))
        return self._product(factors)

    def _times(self, factor: Expr, code: ast.expr) -> ast.expr:
        return code if factor == 1 else ast.BinOp(self._print(factor), ast.Mult(), code)

    def _polynomial(self, terms: Sequence[Expr]) -> ast.expr:
        numbers, others = sympy.sift(terms, lambda term: term.is_number, binary=True)
        slope, rest = others[0].as_coeff_Mul()
        if len(others) == 1 and abs(slope) != 1:  # 10*s - 1 must be 0 at s = 0.1
            return self._times(slope, self._sum([rest, Add(*numbers) / slope]))
        monomials = [term for term in terms if term.is_polynomial()]
        if len(monomials) < 2 or all(term.as_coeff_Mul()[1].is_Atom for term in monomials):
            return super()._print_Add(Add(*terms))
        rows = list(map(_repeated_factors, others))
        if numbers:
            rows.append([Add(*numbers)])
        width = max(map(len, rows))
        padded = [factor for row in rows for factor in row + [S.One] * (width - len(row))]
        factors = list(map(self._print, padded))
        return self._named(syntax.call("sum_of_products", factors, len(rows), width))

    def _split(self, product: Expr) -> tuple[Expr, list[ast.expr]]:
        """Return the moderate factor of a product, and terms of the logarithm of the others."""
        large, moderate = sympy.sift(Mul.make_args(product), is_exponential, binary=True)
        exponent = S.Zero
        above: list[Expr] = []  # the arguments of the gamma functions in the numerator
        below: list[Expr] = []
        for base, power in (factor.as_base_exp() for factor in large):
            if isinstance(base, sympy.gamma) and power.is_Integer:
                (above if power > 0 else below).extend(base.args * abs(power))
            elif isinstance(base, sympy.beta) and abs(power) == 1:
                (above if power > 0 else below).extend(base.args)
                (below if power > 0 else above).append(Add(*base.args))
            elif base is S.Exp1:
                exponent += power
            else:
                exponent += power * sympy.log(base, evaluate=False)
        terms = [] if exponent == 0 else [self._print(exponent)]
        for top, bottom in self._paired(above, below):
            if top is None:  # a lone one is measured from its value at the anchor
                top = self._anchored(bottom)
                moderate.append(1 / sympy.gamma(top))
            elif bottom is None:
                bottom = self._anchored(top)
                moderate.append(sympy.gamma(bottom))
            if top != bottom:
                terms.append(self._call("log_gamma_ratio", top, bottom, top - bottom))
        return Mul(*moderate), terms

    def _anchored(self, argument: Expr) -> Expr:
        anchor = S(argument.xreplace(self.anchors))
        return anchor if anchor.is_Rational and 0 < anchor <= MAX_EXACT_GAMMA else S.One

    def _paired(
        self, tops: list[Expr], bottoms: list[Expr]
    ) -> Iterator[tuple[Expr | None, Expr | None]]:
        """Pair arguments of gamma: first those that are equal, then those equal at an anchor."""
        singles = [{symbol: value} for symbol, value in self.anchors.items()]
        for values in [{}, *singles, self.anchors]:
            for top in list(tops):
                twins = [bottom for bottom in bottoms if (top - bottom).xreplace(values) == 0]
                if twins:
                    tops.remove(top)
                    bottoms.remove(twins[0])
                    yield top, twins[0]
        yield from zip_longest(tops, bottoms)

    def _print_log(self, expr: Expr) -> ast.expr:
        argument = expr.args[0]
        is_split = argument.is_Pow or isinstance(argument, sympy.gamma | sympy.beta)
        if isinstance(argument, Exp | sympy.exp):
            return self._print(argument.args[0])
        if is_exponential(argument) and not is_split:
            return self._print(log_size(argument))
        rest, terms = self._split(argument)
        if rest != 1:
            terms.append(self._log_of_moderate(rest))
        return self._named(_total(terms))

    def _log_of_moderate(self, argument: Expr) -> ast.expr:
        if argument.is_number:
            return self._print(sympy.log(argument))
        top, bottom = _as_fraction(argument)
        has_exact_gap = not ((top - bottom).has(sympy.log) or _has_root(top) or _has_root(bottom))
        if has_exact_gap and not (bottom == 1 and top.is_Symbol):
            return self._call("log_ratio", top, bottom, top - bottom)
        return self._call("ln", argument)

    def _print_Mul(self, expr: Expr) -> ast.expr:
        if not any(map(is_exponential, Mul.make_args(expr))):
            return super()._print_Mul(expr)
        rest, terms = self._split(expr)
        return self._times(rest, syntax.call("exponential", _total(terms)))

    def _print_Pow(self, expr: Expr) -> ast.expr:
        return self._print_Mul(expr) if is_exponential(expr) else super()._print_Pow(expr)

    def _power(self, base: Expr, exponent: Expr) -> ast.expr:
        code = super()._power(base, exponent)
        return self._named(code) if exponent == S.Half else code

    def _print_LambertW(self, expr: Expr) -> ast.expr:
        rest, terms = self._split(expr.args[0])
        factor, exponent = self._named(self._print(rest)), self._named(_total(terms))
        return syntax.call("lambert_w", factor, exponent, float(branch_of(expr)))

    def _print_Relational(self, relation: sympy.Rel) -> ast.expr:
        if not (relation.lhs.is_Symbol and relation.rhs.is_Atom):
            relation = relation.func(relation.lhs - relation.rhs, S.Zero, evaluate=False)
        return super()._print_Relational(relation)


def _total(terms: Sequence[ast.expr]) -> ast.expr:
    return syntax.chain(ast.Add(), terms) if terms else syntax.operand(0.0)


def _as_fraction(expr: Expr) -> tuple[Expr, Expr]:
    """Return a numerator and a denominator, leaving the insides of functions and radicals alone."""
    masks: dict[Expr, Expr] = {}
    top, bottom = sympy.together(masked(expr, masks)).as_numer_denom()
    return unmasked(top, masks), unmasked(bottom, masks)


def _factors(expr: Expr) -> Sequence[Expr]:
    return Mul.make_args(factored(expr) if length(masked(expr, {})) <= LARGEST_FACTORED else expr)


def _has_root(term: Expr) -> bool:
    return any(f.is_Pow and f.exp == S.Half and not f.is_number for f in Mul.make_args(term))


def _is_small_multiple_of_log(term: Expr) -> bool:
    count, rest = term.as_coeff_Mul()
    return isinstance(rest, sympy.log) and count.is_Integer and abs(count.p) <= MAX_LOG_MULTIPLE


def _repeated_factors(term: Expr) -> list[Expr]:
    """Return the factors of a term, with x**2 as x and x."""
    found = []
    for factor in Mul.make_args(term):
        if factor.is_Pow and factor.exp.is_Integer and 0 < factor.exp <= MAX_EXPANDED_POWER:
            found += [factor.base] * factor.exp
        else:
            found.append(factor)
    return found

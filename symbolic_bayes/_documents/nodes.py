"""SymPy objects that exist only to be shown."""

import sympy
from sympy import Expr

DOT = sympy.Symbol("·")  # stands for any argument, as in Q(·, ·)


class BracketedSum(Expr):
    """A sum that keeps its brackets and the order of its terms, as in q [Φ(b) − Φ(a)]."""

    is_commutative = True

    def doit(self, **hints: object) -> Expr:
        return sympy.Add(*self.args).doit(**hints)

    def _eval_evalf(self, bits: int) -> Expr:
        return sympy.Add(*self.args)._eval_evalf(bits)


class UnexpandedProduct(Expr):
    """A product of numbers that is not multiplied out, as in 0.5 × 2 × 0.19."""

    is_commutative = True

    def doit(self, **hints: object) -> Expr:
        return sympy.Mul(*self.args).doit(**hints)

    def _eval_evalf(self, bits: int) -> Expr:
        return sympy.Mul(*self.args)._eval_evalf(bits)


def bracketed(terms: list[Expr]) -> Expr:
    """Return a sum in the order given, in brackets if it has several terms."""
    terms = [term for term in terms if term != 0]
    return BracketedSum(*terms) if len(terms) > 1 else sympy.Add(*terms)


def opened(expr: sympy.Basic) -> sympy.Basic:
    """Return an expression with ordinary sums and products in place of those above."""
    if not expr.has(BracketedSum, UnexpandedProduct):
        return expr
    return expr.replace(BracketedSum, sympy.Add).replace(UnexpandedProduct, sympy.Mul)

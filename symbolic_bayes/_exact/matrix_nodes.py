"""The number in a 1 by 1 matrix expression, such as a quadratic form."""

import sympy
from sympy import Expr, MatrixExpr, MatrixSymbol
from sympy.printing.printer import Printer

from .printing import raised


class Scalar(sympy.Trace):
    """A 1 by 1 matrix expression as a number. It prints as that expression, as books write it.

    It is worked out as soon as its matrices have entries.

    >>> v = MatrixSymbol("v", 2, 1)
    >>> Scalar(v.T * v), Scalar(v.T * v).subs(v, sympy.ImmutableMatrix([3, 4]))
    ((v.T*v)[0, 0], 25)
    """

    is_real = True

    def __new__(cls, product: MatrixExpr) -> Expr:
        if not is_abstract(product):
            return sympy.ImmutableMatrix(product.doit().as_explicit())[0, 0]
        if not product.has(MatrixSymbol) and not is_abstract(worked_out := product.doit()):
            return worked_out[0, 0]  # such as the sum of d ones
        return super().__new__(cls, product)

    def doit(self, **hints: object) -> Expr:
        product = self.arg.doit(**hints)
        return sympy.S.Zero if product.is_ZeroMatrix else Scalar(product)

    def _eval_derivative(self, symbol: Expr) -> Expr:
        return sympy.Trace(self.arg).diff(symbol)

    def _sympystr(self, printer: Printer) -> str:
        return f"({printer.doprint(self.arg)})[0, 0]"

    _numpycode = _sympystr

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        return raised(printer.doprint(self.arg), exp)


def is_abstract(matrix: object) -> bool:
    """Whether something is a matrix with no entries: in matrix symbols, or of symbolic size."""
    if not isinstance(matrix, MatrixExpr) or isinstance(matrix, sympy.MatrixBase):
        return False
    parts = [part for part in sympy.preorder_traversal(matrix) if isinstance(part, MatrixExpr)]
    return any(
        isinstance(part, MatrixSymbol) or not all(sympy.S(size).is_Integer for size in part.shape)
        for part in parts
    )


def bilinear(left: MatrixExpr, middle: MatrixExpr, right: MatrixExpr) -> Expr:
    """Return left' * middle * right, with sums left in their brackets."""
    if is_null(left) or is_null(right):
        return sympy.S.Zero
    scales, (left, middle, right) = zip(*map(split_scale, (left, middle, right)))
    factors = [sympy.Transpose(left), middle, right]
    return sympy.Mul(*scales) * Scalar(
        sympy.MatMul(*(part for part in factors if not part.is_Identity))
    )


def split_scale(matrix: MatrixExpr) -> tuple[Expr, MatrixExpr]:
    """Write a matrix as a number times a matrix."""
    if isinstance(matrix, sympy.MatMul):
        scale, factors = matrix.as_coeff_matrices()
        return scale, factors[0] if len(factors) == 1 else sympy.MatMul(*factors)
    return sympy.S.One, matrix


def is_null(matrix: MatrixExpr) -> bool:
    """Whether a matrix is plainly 0."""
    if isinstance(matrix, sympy.MatrixBase):
        return matrix.is_zero_matrix is True
    return bool(matrix.is_ZeroMatrix)

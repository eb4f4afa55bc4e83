"""Lambert's W, in which the crossings of a power and an exponential are written."""

import sympy
from sympy import Expr
from sympy.printing.printer import Printer

from ..._numerics import enclose, precision, tails
from ..._numerics.ladder import LEAST_BITS
from ..constants import Certified
from ..expansions import Expandable
from ..forms import safe_exp
from ..internals import imported_name

NEAR_BRANCH_POINT = 0.125  # within this of -1, SymPy's own W loses digits, and may turn complex


class LambertW(Expandable, Certified, sympy.LambertW):
    """SymPy's Lambert W, right next to its branch point, and real under ``lambdify``."""

    _ball = staticmethod(tails.lambert_w)

    @classmethod
    def eval(cls, z: Expr, branch: Expr | None = None) -> Expr | None:
        if z.is_number or branch == 0:
            return super().eval(z, branch)
        return None  # SymPy would be slow to ask whether a formula in symbols is 0

    def doit(self, **hints: object) -> Expr:
        call = self.func(*(part.doit(**hints) for part in self.args))
        if not isinstance(call, LambertW):
            return call
        with precision(LEAST_BITS):
            near_branch_point = call.is_number and not abs(enclose(call) + 1) > NEAR_BRANCH_POINT
        return call if near_branch_point else sympy.LambertW(*call.args)

    def fdiff(self, argindex: int = 1) -> Expr:
        if argindex != 1:
            raise sympy.core.function.ArgumentIndexError(self, argindex)
        return safe_exp(-self) / (1 + self)

    def _python(self, printer: Printer) -> str:
        function = imported_name(printer, "scipy.special.lambertw")
        where = imported_name(printer, "numpy.where")
        value = f"{function}({', '.join(map(printer._print, self.args))})"
        return f"(lambda w: {where}(w.imag == 0, w.real, float('nan'))[()])({value})"

    def _code(self, printer: Printer) -> str:
        return printer._print(sympy.LambertW(*self.args, evaluate=False))

    def _maple(self, printer: Printer) -> str:
        return f"LambertW({', '.join(map(printer._print, reversed(self.args)))})"

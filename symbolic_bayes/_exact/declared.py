"""What a symbol was declared to be, as a relation that can be shown or tested."""

from collections.abc import Iterator

import sympy


def declared_sign(symbol: sympy.Symbol) -> Iterator[sympy.Rel]:
    """Yield the comparison of a symbol with 0, if it was declared to lie on one side."""
    if symbol.is_nonnegative:
        yield (sympy.Gt if symbol.is_positive else sympy.Ge)(symbol, 0, evaluate=False)
    elif symbol.is_nonpositive:
        yield (sympy.Lt if symbol.is_negative else sympy.Le)(symbol, 0, evaluate=False)

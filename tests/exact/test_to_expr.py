"""Writing a value out in SymPy never evaluates text."""

import pytest

from symbolic_bayes import InvalidInput
from symbolic_bayes._exact.quantities import to_expr


@pytest.mark.parametrize("text", ["1 + 1", ["1 + 1"]])
def test_text_is_refused(text):
    with pytest.raises(InvalidInput, match="not a number"):
        to_expr(text)

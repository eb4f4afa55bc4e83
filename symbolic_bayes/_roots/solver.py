"""Find the signs of a difference of densities.

Two members of one family mostly have a log ratio with a textbook solution, which is found here.
The other ``rules`` are loaded when an equation first needs them.
"""

from collections.abc import Sequence

from sympy import S

from .._exact.quantities import Value, sign
from .substitution import textbook_rule
from .tables import Equation, SearchRange
from .terms import Term, log_ratio

DEPTH = 160  # a search may leave out a mass of 2**-DEPTH, which is below the 45th digit
MAX_WORK = 400_000  # intervals of a search, each counted as ten plus a quarter of its terms


def solve(
    first: Sequence[Term],
    second: Sequence[Term],
    low: Value,
    high: Value,
    depth: int = DEPTH,
    work: int = MAX_WORK,
    discrete: bool = False,
) -> Equation:
    """Return the signs of first - second between ``low`` and ``high``; the table may reach further.

    If ``discrete``, they need be right only at whole numbers.
    """
    terms, ratio = list(first), None
    for weight, kernel in second:
        terms.append(Term(-weight, kernel))
    if _is_one_exponential(first) and _is_one_exponential(second):
        ratio = log_ratio(first[0], second[0])
        if rule := textbook_rule(ratio):
            return Equation(terms, ratio, rule)

    from . import rules

    where = SearchRange(low, high, depth, work, discrete)
    if ratio is None:
        return rules.solve_sum(terms, where)
    return rules.solve_ratio(terms, ratio, where)


def _is_one_exponential(terms: Sequence[Term]) -> bool:
    return len(terms) == 1 and terms[0].kernel.factor is S.One and sign(terms[0].weight) > 0

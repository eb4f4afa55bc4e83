"""How a fit prints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .._documents import Block, Label, Table, rounded, significant

if TYPE_CHECKING:
    from .results import Fit


def report(fit: "Fit") -> Iterator[Block]:
    """Yield the fitted formula, a table of the parameters, and the statistics."""
    is_weighted = fit.model.sigma is not None
    yield [fit.model.response, " = ", rounded(fit.formula)]
    columns = fit.parameters, fit.standard_errors, fit.t_values, fit.p_values
    rows = [
        [Label(name), *map(significant, (column[name] for column in columns), (7, 4, 4, 3))]
        for name in fit.parameters
    ]
    header = ["parameter", "estimate", "standard error", "z" if is_weighted else "t", "p"]
    yield Table(header, rows, align="lrrrr")
    r_squared = f"R^2 = {significant(fit.r_squared)}"
    if not fit.solution.centred:
        r_squared += " (uncentred)"
    if is_weighted:
        test = f"chi^2({fit.dof}) = {significant(fit.rss, 7)}"
        yield f"{test}, p = {significant(fit.goodness_of_fit, 3)}, weighted {r_squared}"
    else:
        statistic, dof, p_value = fit.f_test
        test = f"F{dof} = {significant(statistic, 5)}, p = {significant(p_value, 3)}"
        yield f"RSS = {significant(fit.rss, 7)}, {r_squared}, {test}"
    solver = str(fit.solution.method)
    if fit.model.terms is None:
        solver = "nonlinear search; errors and tests are approximate"
    yield f"{len(fit.table)} rows{' with error bars' if is_weighted else ''}, solver: {solver}"

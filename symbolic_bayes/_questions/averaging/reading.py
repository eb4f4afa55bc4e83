"""Read the laws that a user gives to ``average``."""

from collections.abc import Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from numbers import Number

from sympy import Expr, S, Symbol

from ..._exact.quantities import to_expr
from ..._inputs.probabilities import read_probabilities
from ..._inputs.symbols import by_name, in_symbols, read_substitutions
from ..._solvers.spec import ProblemSpec
from ...distributions.reading import read_class
from ...distributions.univariate import Univariate, on_the_line
from ...errors import InvalidInput
from .draws import Draws, Laws


def read_draws(spec: ProblemSpec, given: object) -> list[tuple[Expr, Draws]]:
    """Return the laws that a user gives. Symbols are matched by name, within the laws too.

    A table of values and their probabilities is put in at once, which gives several weighted
    problems.
    """
    if not isinstance(given, Mapping) or not given:
        raise InvalidInput(
            "average takes a mapping from symbols to laws, such as {g: Exponential(1)}, "
            f"not {given!r:.80}"
        )
    tables = {str(key): law for key, law in given.items() if isinstance(law, Mapping)}
    read = {str(key): _read_law(law, key) for key, law in given.items() if str(key) not in tables}
    inner = by_name(symbol for law in read.values() for symbol in law.free_symbols)
    known = inner | by_name(spec.all_symbols)
    if unknown := {*read, *tables} - known.keys():
        raise InvalidInput(
            f"{min(unknown)} is not a parameter; this problem has "
            f"{sorted(map(str, spec.free_symbols)) or 'none'}"
        )
    laws = {
        known[name]: law.substituted({own: known[own.name] for own in law.free_symbols})
        for name, law in read.items()
    }
    drawn = {known[name] for name in (*read, *tables)}
    weighted = [(S.One, Draws(spec, _in_order(laws)))]
    for name, table in tables.items():
        weighted = [
            (weight * probability, draws.subs(values))
            for values, probability in _read_table(table, known[name], known.values(), drawn)
            for weight, draws in weighted
        ]
    return weighted


def _in_order(laws: Laws) -> Laws:
    needs = {symbol: law.free_symbols & laws.keys() for symbol, law in laws.items()}
    try:
        return {symbol: laws[symbol] for symbol in TopologicalSorter(needs).static_order()}
    except CycleError as cycle:
        raise InvalidInput(
            f"the law of {cycle.args[1][0]} depends on that symbol itself; give its parameter "
            "another name"
        ) from None


def _read_law(law: object, key: object) -> Univariate:
    if isinstance(law, Number | list | tuple):
        raise InvalidInput(
            f"{key} needs a law such as Uniform(0, 1), or a mapping from values to their "
            f"probabilities, not {law!r:.60}; for one value use Problem.subs"
        )
    return on_the_line(read_class(law), f"the law of {key}")


def _read_table(
    table: Mapping[object, object], symbol: Symbol, known: Collection[Symbol], drawn: set[Symbol]
) -> Iterator[tuple[dict[Symbol, Expr], Expr]]:
    """Yield each value of a symbol, as a substitution, with its probability."""
    weights = read_probabilities(list(table.values()), list(table), f"probabilities of {symbol}")
    for value, weight in zip(table, weights):
        values = read_substitutions({symbol: value}, set(known))
        probability = in_symbols(to_expr(weight), known)
        if (values[symbol].free_symbols | probability.free_symbols) & drawn:
            raise InvalidInput(
                f"the table of {symbol} depends on a symbol that is drawn; use Categorical for it"
            )
        yield values, probability

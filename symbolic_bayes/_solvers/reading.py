"""Read what a user gives to ``Problem``, check it once, and return a ``ProblemSpec``."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from sympy import Expr

from .._exact.quantities import BASE_BITS
from .._inputs.foreign import is_pandas_series
from .._inputs.named import read_matrix
from .._inputs.numbers import exact
from .._inputs.probabilities import read_probabilities
from .._inputs.symbols import by_name, read_variables
from .._numerics import precision
from ..distributions.reading import read_text
from ..distributions.reading.binding import read_classes
from ..errors import InvalidInput
from .costs import Costs
from .spec import REJECT, ProblemSpec

if TYPE_CHECKING:
    from ..distributions.multivariate.formula import JointDensity

MAX_CLASSES = 100_000
NOT_LISTS = set, frozenset, Expr


def read_spec(
    classes: object,
    priors: object,
    variables: object,
    loss: object,
    reject: object,
    assume: object,
    normalize: bool,
    weighted: bool = False,
) -> ProblemSpec:
    """Check everything. If ``weighted``, each class is q f, and the priors are their masses."""
    labels, items = _labelled(classes)
    with precision(BASE_BITS):
        laws, coordinates = read_classes(
            items, labels, read_variables(variables), normalize or weighted, _formula_mass
        )
        if weighted:
            priors = [law.normalising_constant for law in laws]
        what = "masses" if weighted else "priors"
        probabilities = tuple(read_probabilities(priors, labels, what, bool(normalize)))
        spec = ProblemSpec(labels, tuple(laws), probabilities, coordinates)
        if loss is not None or reject is not None:
            spec = spec.with_costs(_read_costs(loss, reject, labels))
        if spec.free_symbols:
            spec = with_one_symbol_a_name(spec)
    if assume is None:
        return spec
    from .cases import with_assumptions

    return with_assumptions(spec, assume)


def _formula_mass(law: "JointDensity", normalize: bool) -> Expr:
    """Integrate a formula in several variables. Only this loads the solver, and NumPy with it."""
    from .space.formula_mass import formula_mass

    return formula_mass(law, normalize)


def _labelled(classes: object) -> tuple[tuple[Hashable, ...], list[object]]:
    """Return the labels and the unread classes, from a list, a mapping, a Series or text."""
    if isinstance(classes, str):
        classes = read_text(classes)
    is_list = type(classes) is list  # the usual case, and far quicker to tell than a mapping
    if not is_list and (isinstance(classes, Mapping) or is_pandas_series(classes)):
        labels = tuple(classes.keys())
        items = [item for _, item in classes.items()]
    elif isinstance(classes, Iterable) and not isinstance(classes, NOT_LISTS):
        items = list(islice(classes, MAX_CLASSES + 1))
        labels = tuple(range(len(items)))
    else:
        raise InvalidInput(f"give the classes as a list or a mapping, not {classes!r:.80}")
    if not 0 < len(items) <= MAX_CLASSES:
        raise InvalidInput(
            f"a problem needs from 1 to {MAX_CLASSES} classes; give at least one, and no more"
        )
    distinct = set(labels)
    if len(distinct) < len(labels):
        raise InvalidInput(f"two classes share a label in {list(labels)!r:.100}; rename one")
    if None in distinct or REJECT in distinct:
        raise InvalidInput(
            "None and REJECT mark a gap and a rejection, so they cannot be labels; rename the class"
        )
    return labels, items


def _read_costs(loss: object, reject: object, labels: Sequence[Hashable]) -> Costs:
    matrix = None
    if loss is not None:
        rows = read_matrix(loss, labels, labels, "the loss")
        matrix = tuple(tuple(exact(cost, "a loss") for cost in row) for row in rows)
    return Costs(matrix, None if reject is None else exact(reject, "the cost of rejecting"))


def with_one_symbol_a_name(spec: ProblemSpec) -> ProblemSpec:
    """Where symbols share a name, keep the one with the most assumptions. Refuse a variable's."""
    symbols = spec.free_symbols
    chosen = by_name(symbols)
    if clash := chosen.keys() & {variable.name for variable in spec.variables}:
        raise InvalidInput(
            f"{min(clash)} is both a variable and a parameter; rename it, or pass variables="
        )
    if any(symbol.is_real is False and not symbol.is_Matrix for symbol in symbols):
        raise InvalidInput("parameters must be real; drop the assumption that says otherwise")
    return spec if len(chosen) == len(symbols) else spec.subs({s: chosen[s.name] for s in symbols})

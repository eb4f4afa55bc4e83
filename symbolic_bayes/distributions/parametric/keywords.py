"""The other names by which parameters are known, in textbooks, SciPy, R and sympy.stats."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from sympy import Expr, S

from ..._exact.forms import power
from ..._inputs.numbers import exact
from ...errors import InvalidInput

Result = TypeVar("Result")

# For any family with a parameter of the name on the left.
SYNONYMS = {
    "mean": ("mu", "μ"),
    "location": ("loc", "mu", "μ"),
    "sd": ("sigma", "σ", "scale", "std", "stdev"),
    "sigma": ("σ", "scale"),
    "log_mean": ("mu", "μ", "meanlog"),
    "log_sd": ("sigma", "σ", "sdlog"),
    "rate": ("lam", "lamda", "lambda", "lambda_", "λ"),
    "dof": ("df", "nu", "k"),
    "noncentrality": ("nc", "ncp", "lam", "lamda", "lambda", "lambda_", "λ"),
    "numerator_dof": ("dfn", "df1", "d1"),
    "denominator_dof": ("dfd", "df2", "d2"),
    "low": ("a", "left", "lower", "min"),
    "high": ("b", "right", "upper", "max"),
    "p": ("prob",),
    "n": ("size", "trials"),
    "covariance": ("cov", "Sigma", "sigma"),
}


class Converted(NamedTuple):
    """A keyword that gives a parameter indirectly, as a variance gives a standard deviation."""

    name: str
    convert: Callable[[Expr], Expr]
    origin: str | None = None  # a parameter from which it is measured, as a width is from an end


def reciprocal_of(name: str) -> Converted:
    """Return the keyword for 1 over a parameter."""
    return Converted(name, lambda value: 1 / value)


def square_of(name: str) -> Converted:
    """Return the keyword for the square of a parameter."""
    return Converted(name, lambda value: power(value, S.Half))


Synonyms = Mapping[str, str | Converted]


def standard_keywords(
    keywords: Mapping[str, object], names: Sequence[str], own: Synonyms, family: str
) -> dict[str, object]:
    """Return keyword arguments under the names of the parameters."""
    known = {other: name for name in names for other in SYNONYMS.get(name, ())} | dict(own)
    usage = f"write {family}({', '.join(names)})"
    found: dict[str, object] = {}
    origins: dict[str, str] = {}
    for keyword, value in keywords.items():
        meaning: str | Converted | None = keyword if keyword in names else known.get(keyword)
        if meaning is None:
            raise InvalidInput(f"{family} has no parameter {keyword}; {usage}")
        if isinstance(meaning, Converted):
            number = exact(value, f"the {keyword} of {family}")
            if number.is_positive is False:
                raise InvalidInput(f"{family} needs {keyword} > 0, but got {number}")
            value = meaning.convert(number)
            if meaning.origin is not None:
                origins[meaning.name] = meaning.origin
            meaning = meaning.name
        if meaning in found:
            raise InvalidInput(f"the {meaning} of {family} is given twice; drop {keyword}=")
        found[meaning] = value
    for name, origin in origins.items():
        if origin not in found:
            raise InvalidInput(f"the {name} of {family} needs {origin}= or loc= beside it; {usage}")
        found[name] = exact(found[origin], f"the {origin} of {family}") + exact(found[name])
    return found


def with_synonyms(**own: str) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Let ``__init__`` or ``__new__`` take the usual other names of its parameters, and these."""

    def decorate(constructor: Callable[..., Result]) -> Callable[..., Result]:
        family = constructor.__qualname__.split(".")[-2]
        _, *parameters = inspect.signature(constructor).parameters.values()
        signature = inspect.Signature(parameters)

        @functools.wraps(constructor)
        def construct(law: object, /, *arguments: object, **keywords: object) -> Result:
            return constructor(law, *in_order(arguments, keywords, signature, own, family))

        return construct

    return decorate


def in_order(
    arguments: tuple[object, ...],
    keywords: Mapping[str, object],
    signature: inspect.Signature,
    own: Synonyms,
    family: str,
) -> tuple[object, ...]:
    """Return a value for each parameter of a call, or say how the call is written."""
    if not keywords and len(arguments) == len(signature.parameters):
        return arguments
    names = list(signature.parameters)
    standard = standard_keywords(keywords, names, own, family)
    try:
        bound = signature.bind(*arguments, **standard)
    except TypeError as error:
        raise InvalidInput(f"write {family}({', '.join(names)}): {error}") from None
    bound.apply_defaults()
    return bound.args

"""Every family by its name."""

from . import continuous, discrete
from .family import Family

FAMILIES: dict[str, type[Family]] = {
    name: family
    for module in (continuous, discrete)
    for name, family in vars(module).items()
    if isinstance(family, type) and issubclass(family, Family) and family.names
}

"""Load the modules that register how results are shown, but none for a part not in use."""

import sys
from collections.abc import Mapping
from importlib import import_module


def load(package: str, subjects: Mapping[str, str]) -> None:
    """Import each module of ``package`` whose subject, a module of this library, has been imported.

    No result can exist before the module that defines its type is loaded, so none is missed.
    """
    for module, subject in subjects.items():
        if f"symbolic_bayes.{subject}" in sys.modules:
            import_module(f"{package}.{module}")

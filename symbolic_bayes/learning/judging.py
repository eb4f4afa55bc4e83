from .moments import as_normal  # noqa: F401

from .measures import affinity

__all__ = ["affinity"]

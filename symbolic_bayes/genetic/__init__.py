"""Global minima and maxima by genetic search (Hồ Minh Đích, 2011), with a local finish."""

from .search import Optimum, maximize, minimize

__all__ = ["Optimum", "maximize", "minimize"]

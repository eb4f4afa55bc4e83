"""The Maple procedures of Võ Văn Tài and Tô Anh Dũng (2009), and worksheets that call them."""

from .procedures import Nhandang, g_max, saiso
from .worksheet import run_maple

__all__ = ["Nhandang", "g_max", "run_maple", "saiso"]

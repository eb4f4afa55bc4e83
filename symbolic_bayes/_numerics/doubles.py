"""The types of arrays of doubles, and of indices into them.

This module loads NumPy. One that ``import symbolic_bayes`` loads imports it under TYPE_CHECKING.
"""

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
Complexes = NDArray[np.complex128]
Indices = NDArray[np.intp]

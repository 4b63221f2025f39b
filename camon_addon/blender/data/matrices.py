"""Blender's matrices as arrays."""

from typing import Any

import numpy as np

from ...geometry.arrays import Floats


def to_array(matrix: Any) -> Floats:
    """Reading a property's matrix row by row fetches it anew each time, so it is copied first."""
    return np.array([row[:] for row in matrix.copy()])

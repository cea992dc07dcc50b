"""Arrays as text for people, in the manner of NumPy."""

from tercet import _core
from tercet._array import Array

__all__ = ["to_string"]


def to_string(
    x: Array,
    *,
    precision: int = 8,
    threshold: int = 1000,
    edge_items: int = 3,
    line_width: int = 75,
) -> str:
    """What `repr` gives, with at most `precision` digits after the point.

    An array of more than `threshold` elements shows only `edge_items` at each end of an axis.
    """
    return _core.to_string(x, precision, threshold, edge_items, line_width)

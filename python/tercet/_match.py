"""Matching features, and the homography between them."""

from typing import NamedTuple, final

from tercet import _core
from tercet._array import Array

__all__ = ["Homography", "Matches", "find_homography", "match"]


@final
class Matches:
    """The M matches between two sets of descriptors.

    Attributes:
        pairs: [M, 2] int64; a row of each set, ordered by the first.
        distance: [M] float32, Euclidean.
    """

    __slots__ = ("distance", "pairs")

    def __init__(self, pairs: Array, distance: Array) -> None:
        for name, array in (("pairs", pairs), ("distance", distance)):
            if not isinstance(array, Array):
                kind = type(array).__name__
                raise TypeError(f"Matches: {name} must be a Tercet array, not {kind}")
        if distance.ndim != 1 or pairs.shape != (len(distance), 2):
            shapes = f"{pairs.shape} and {distance.shape}"
            raise ValueError(f"Matches: pairs and distance must be [M, 2] and [M], not {shapes}")
        self.pairs = pairs
        self.distance = distance

    def __len__(self) -> int:
        return len(self.distance)

    def __repr__(self) -> str:
        return f"<tercet.Matches: {len(self)} on {self.pairs.device}>"

    def __reduce__(self) -> tuple[type["Matches"], tuple[Array, Array]]:
        return Matches, (self.pairs, self.distance)


class Homography(NamedTuple):
    """A [3, 3] float32 matrix, or None if there is no model, and [N] bools."""

    matrix: Array | None
    inliers: Array


def match(
    descriptors_a: Array,
    descriptors_b: Array,
    *,
    ratio: float | None = 0.8,
    cross_check: bool = False,
) -> Matches:
    """Pairs each row of [A, D] with the nearest row of [B, D], exactly; the first wins a tie.

    Both are uint8, or both float32. The nearest must be nearer than `ratio` times the next, unless
    that is None. With `cross_check`, each of a pair must be the other's nearest.
    """
    return Matches(*_core.match(descriptors_a, descriptors_b, ratio, cross_check))


def find_homography(
    points_a: Array, points_b: Array, *, threshold: float = 3.0, seed: int = 0
) -> Homography:
    """The 3x3 float32 matrix that maps [N, 2] points_a to points_b, and a mask of its inliers.

    An inlier lands nearer than `threshold` to its point of points_b. The matrix is None if no four
    finite pairs determine one. Unrelated points still give a matrix, with very few inliers.
    """
    return Homography(*_core.find_homography(points_a, points_b, threshold, seed))

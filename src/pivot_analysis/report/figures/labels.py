"""Names beside the points of a scatter plot, which cover neither each other nor a point."""

import numpy as np
from matplotlib.axes import Axes

from pivot_analysis.report.figures.style import INK, MUTED

_MARKER, _PADDING = 4, 1.5  # in points
_LEAST_CROWD, _CROWD_REACH = 7, 0.05  # points, and a share of each axis
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_OFFSETS = np.concatenate([distance * _DIRECTIONS for distance in range(6, 240, 6)])
_ALONG = np.linspace(0, 1, 30)[:, None]


def largest_crowd(points: np.ndarray) -> np.ndarray:
    """Which points are in the densest spot, if it holds too many to name."""
    if len(points) < _LEAST_CROWD:
        return np.zeros(len(points), bool)
    near = (abs(points - points[:, None]) <= _CROWD_REACH * np.ptp(points, axis=0)).all(axis=2)
    densest = near[near.sum(axis=1).argmax()]
    return densest & (densest.sum() >= _LEAST_CROWD)


def name_points(axes: Axes, points: np.ndarray, names: np.ndarray) -> None:
    """Put each name that is not empty at the nearest free place, with a line to its point.

    The axes must have their final size and limits.
    """
    scale = 72 / axes.figure.dpi
    centres = axes.transData.transform(points) * scale
    frame = axes.bbox.get_points() * scale
    markers = np.stack([centres - _MARKER, centres + _MARKER], axis=1)
    labels, lines = np.empty((0, 2, 2)), np.empty((0, 2, 2))
    # The middle of a crowd has the fewest ways out, so it chooses first.
    neighbours = (np.linalg.norm(centres - centres[:, None], axis=2) < 30).sum(axis=1)
    for i in sorted(np.flatnonzero(names), key=lambda i: -neighbours[i]):
        text = axes.text(0, 0, names[i], size=7, color=INK, ha="center", va="center", zorder=4)
        text.set_bbox({"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5})
        half = np.array(text.get_window_extent().size) * scale / 2 + _PADDING
        ends = centres[i] + _OFFSETS
        middles = ends + half * np.clip(2 * _OFFSETS / abs(_OFFSETS).max(axis=1)[:, None], -1, 1)
        boxes = np.stack([middles - half, middles + half], axis=1)
        paths = centres[i] + _ALONG * _OFFSETS[:, None]
        dots = np.stack([paths, paths], axis=2)
        is_outside = ((boxes[:, 0] < frame[0]) | (boxes[:, 1] > frame[1])).any(axis=1)
        cost = (
            np.linalg.norm(_OFFSETS, axis=1)
            + 1e4 * (is_outside + _overlaps(boxes, labels) + _overlaps(boxes, markers))
            + 200 * (_overlaps(boxes, lines) > 0)
            + 200 * _overlaps(dots, labels).any(axis=1)
            + 15 * _overlaps(dots, np.delete(markers, i, axis=0)).any(axis=1)
        )
        best = cost.argmin()
        labels = np.concatenate([labels, boxes[[best]]])
        lines = np.concatenate([lines, dots[best]])
        middle, end = axes.transData.inverted().transform(
            [middles[best] / scale, ends[best] / scale]
        )
        text.set_position(middle)
        axes.plot(*np.transpose([points[i], end]), color=MUTED, lw=0.5, scalex=False, scaley=False)


def _overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How many of `others` each box meets. A box is its lower and its upper corner."""
    across, up = (
        (boxes[..., 0, axis, None] <= others[:, 1, axis])
        & (boxes[..., 1, axis, None] >= others[:, 0, axis])
        for axis in (0, 1)
    )
    return np.count_nonzero(across & up, axis=-1)

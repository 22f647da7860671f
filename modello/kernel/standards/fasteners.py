"""Sizes for ISO metric screws, in millimetres."""

from typing import NamedTuple


class Metric(NamedTuple):
    diameter: float
    pitch: float  # coarse, ISO 261
    tap: float  # ISO 2306
    close: float  # the three clearance holes of ISO 273
    normal: float
    loose: float
    counterbore: float  # for an ISO 4762 cap head
    countersink: float  # the head of ISO 10642; M3.5: ISO 7046; M18, M22 and M24: DIN 7991

    @property
    def counterbore_depth(self) -> float:
        """The head is as high as the screw is thick, and sits a little below the surface."""
        return self.diameter + (0.4 if self.diameter <= 6 else 0.6 if self.diameter <= 20 else 0.8)

    @property
    def countersink_angle(self) -> float:
        return 90 if self.diameter <= 20 else 60


METRIC = {
    f"M{row[0]:g}": Metric(*row)
    for row in (
        (2, 0.4, 1.6, 2.2, 2.4, 2.6, 4.4, 4.7),
        (2.5, 0.45, 2.05, 2.7, 2.9, 3.1, 5.5, 5.88),
        (3, 0.5, 2.5, 3.2, 3.4, 3.6, 6.5, 6.72),
        (3.5, 0.6, 2.9, 3.7, 3.9, 4.2, 7, 8.2),
        (4, 0.7, 3.3, 4.3, 4.5, 4.8, 8, 8.96),
        (5, 0.8, 4.2, 5.3, 5.5, 5.8, 10, 11.2),
        (6, 1, 5, 6.4, 6.6, 7, 11, 13.44),
        (8, 1.25, 6.8, 8.4, 9, 10, 15, 17.92),
        (10, 1.5, 8.5, 10.5, 11, 12, 18, 22.4),
        (12, 1.75, 10.2, 13, 13.5, 14.5, 20, 26.88),
        (14, 2, 12, 15, 15.5, 16.5, 24, 30.8),
        (16, 2, 14, 17, 17.5, 18.5, 26, 33.6),
        (18, 2.5, 15.5, 19, 20, 21, 30, 33),
        (20, 2.5, 17.5, 21, 22, 24, 33, 40.32),
        (22, 2.5, 19.5, 23, 24, 26, 36, 36),
        (24, 3, 21, 25, 26, 28, 40, 39),
    )
}

"""Cubic interpolation between evenly spaced nodes, for use inside kernels."""

from wmtui.engine.numerics.kernel import kernel

Weights = tuple[float, float, float, float]


@kernel(inline="always")
def cubic(place: float, nodes: int) -> tuple[int, Weights, Weights, Weights]:
    """The first of the four nearest nodes, Lagrange's weights for them, and two derivatives."""
    place = min(max(place, 0.0), nodes - 1.0)
    first = min(max(int(place) - 1, 0), nodes - 4)
    a = place - first
    b, c, d = a - 1, a - 2, a - 3
    return (
        first,
        (-b * c * d / 6, a * c * d / 2, -a * b * d / 2, a * b * c / 6),
        (
            -(b * c + b * d + c * d) / 6,
            (a * c + a * d + c * d) / 2,
            -(a * b + a * d + b * d) / 2,
            (a * b + a * c + b * c) / 6,
        ),
        (-c, 3 * a - 5, 4 - 3 * a, b),
    )

"""What the live view lets a person turn, and the steps in which it turns."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass


@dataclass(frozen=True)
class Dial:
    name: str
    """A setting, or `speed`."""
    label: str
    steps: tuple[float, ...]

    def turned(self, value: float, by: int) -> float:
        """The next step up or down from any value. Past the last step, the value stays."""
        index = bisect_right(self.steps, value) if by > 0 else bisect_left(self.steps, value) - 1
        return self.steps[index] if 0 <= index < len(self.steps) else value

    def share(self, value: float) -> float:
        """How far along its track a value sits, from 0 to 1."""
        return min(bisect_left(self.steps, value) / (len(self.steps) - 1), 1)

    def at(self, share: float) -> float:
        return self.steps[round(share * (len(self.steps) - 1))]

    def words(self, value: float) -> str:
        if self.name == "shuffle":
            return "shuffled" if value else "as shown"
        return f"{value:,g}{'/s' if self.name == 'speed' else ''}"


DIALS = (
    Dial("alpha", "α eagerness", (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)),
    Dial("rho", "ρ stickiness", (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)),
    Dial("sigma", "σ noise", (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)),
    Dial("particles", "particles", (1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000)),
    Dial("shuffle", "trial order", (False, True)),
    Dial("speed", "speed", (0.5, 1, 2, 3, 5, 10, 20, 50, 100, 500)),
)

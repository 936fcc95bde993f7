"""The verdict's error rate and power: `pytest -s tests/validation/validate_verdict.py`.

The studies are drawn with NumPy, so they share no code with the simulations that judge them.
"""

import numpy as np
import pytest

from tests.engine.capacity.observers import study
from wmtui.datasets.demos import circular_demo
from wmtui.engine.capacity.analysis import CapacitySettings, analyse_capacity
from wmtui.engine.work import Runner, finish

SIMULATIONS = 39
"""A Monte Carlo test has its level with any number for which 0.05 is a possible p."""
DESIGNS = [(10, (1, 2, 4, 8), 150), (10, (1, 2, 4, 6), 150), (20, (1, 2, 3, 4, 6, 8), 60)]
"""Subjects, set sizes and trials a cell. The studies take them in turn."""


def rejections(trials, seed):
    """By the verdict, and by the paper's F test."""
    settings = CapacitySettings(calibration=SIMULATIONS, seed=seed)
    result = finish(analyse_capacity(trials, settings, Runner()))
    (name,) = trials.studies
    return result.verdict(name) == "inconsistent with slots", result.standard.overall.p < 0.05


@pytest.mark.parametrize(
    ("kind", "non_targets", "studies", "most"),
    [
        ("slots", True, 500, 0.07),
        ("lapses", True, 500, 0.07),
        ("swaps", True, 240, 0.09),
        ("swaps", False, 240, 0.09),
        ("hybrid", True, 240, 0.11),
        ("averaging", True, 240, 0.09),
        ("grid", True, 240, 0.09),
        ("lapses", False, 240, 0.07),
    ],
)
def test_slots_are_seldom_rejected(kind, non_targets, studies, most):
    drawn = (study(kind, *DESIGNS[seed % 3], seed, non_targets) for seed in range(studies))
    rows = np.array([rejections(trials, seed) for seed, trials in enumerate(drawn)])
    verdict, paper = rows.mean(axis=0)
    by_design = ", ".join(f"{rows[design::3, 0].mean():.1%}" for design in range(3))
    print(f"\n{kind}, non-targets {non_targets}: {verdict:.1%} ({by_design}); F test {paper:.1%}")
    assert verdict <= most


def test_the_variable_precision_demo_is_rejected():
    demos = (circular_demo("demo-variable-precision", 10, seed) for seed in range(100))
    verdict, paper = np.mean(
        [rejections(trials, seed) for seed, trials in enumerate(demos)], axis=0
    )
    print(f"\nVariable precision, 10 subjects: {verdict:.1%}; F test {paper:.1%}")
    assert verdict >= 0.8

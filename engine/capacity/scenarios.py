"""What a Monte Carlo run simulates: the paper's experiment or a study's, with any amendments."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from wmtui.engine.capacity.cells import CellCounts
from wmtui.engine.capacity.equality import FEWEST_SUBJECTS, equality_test
from wmtui.engine.capacity.estimates import Estimates
from wmtui.engine.capacity.plateau import FEWEST_SET_SIZES
from wmtui.engine.capacity.simulation import LEAST_K, LEAST_SD1, SlotsPopulation
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Ints
from wmtui.engine.numerics.statistics import pearson, standard_deviation
from wmtui.engine.settings import AnalysisSettings, setting
from wmtui.engine.trials import Subject

T = TypeVar("T")

PAPER = "paper"
CUSTOM = "custom"
_STRONGEST_CORRELATION = 0.99
_MOST_TRIALS_A_SUBJECT = 1_000_000


@dataclass(frozen=True, kw_only=True)
class MonteCarloSettings(AnalysisSettings):
    variant: str = setting(
        "slots",
        "The true model. In the hybrid, precision varies from trial to trial.",
        choices=("slots", "hybrid"),
    )
    repetitions: int = setting(10_000, "Experiments to simulate.", low=1, high=10_000_000)
    design: str = setting(
        "data",
        "With DATA: simulate each of its studies, or the paper's experiment. The settings below "
        "replace parts of either.",
        choices=("data", PAPER),
    )
    subjects: int | None = setting(
        None, "Subjects (the paper: 10).", low=FEWEST_SUBJECTS, high=10_000
    )
    set_sizes: tuple[int, ...] = setting(
        (), "Set sizes, with commas (for the paper: 1,2,4,6).", low=1, high=100
    )
    trials: int | None = setting(None, "Trials a set size (the paper: 250).", low=10, high=100_000)
    k_mean: float | None = setting(None, "Mean capacity (the paper: 3.74).", low=LEAST_K, high=100)
    k_spread: float | None = setting(
        None, "SD of capacity across subjects (the paper: 1.3).", low=0, high=100
    )
    sd1_mean: float | None = setting(
        None, "Mean SD1, in full-circle degrees (the paper: 17.4).", low=LEAST_SD1, high=180
    )
    sd1_spread: float | None = setting(
        None, "SD of SD1 across subjects (the paper: 5.3).", low=0, high=180
    )
    correlation: float | None = setting(
        None,
        "Correlation of capacity with SD1 (the paper: -0.38).",
        low=-_STRONGEST_CORRELATION,
        high=_STRONGEST_CORRELATION,
    )
    shape: float = setting(4.4, "Shape of the hybrid's gamma distribution.", low=0.1, high=1000)
    observed_r: float | None = setting(
        None, "The r to compare with (the paper: 0.19).", low=-1, high=1
    )
    observed_p: float | None = setting(
        None, "The p to compare with (the paper: 0.0148).", low=0, high=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "set_sizes", tuple(sorted(set(self.set_sizes))))
        if 0 < len(self.set_sizes) < FEWEST_SET_SIZES:
            raise InputError(
                f"K_SD needs {FEWEST_SET_SIZES} different set sizes or more, as in 1,2,4,6."
            )


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    design: CellCounts
    population: SlotsPopulation
    observed_r: float
    observed_p: float
    amended: bool = False
    """Whether the settings changed its design or population."""

    @property
    def observed(self) -> tuple[float, float]:
        return self.observed_r, self.observed_p


def paper_scenario(settings: MonteCarloSettings) -> Scenario:
    """The paper does not state its set sizes. Of four designs tried, these fit its results best."""
    design = _uniform_design(PAPER, 10, (1, 2, 4, 6), 250)
    paper = Scenario(PAPER, design, SlotsPopulation(3.74, 17.4, 1.3, 5.3, -0.38), 0.19, 0.0148)
    scenario = _amended(paper, settings)
    if not scenario.amended:
        return scenario
    subjects = _numbered(CUSTOM, len(scenario.design))
    return replace(scenario, name=CUSTOM, design=replace(scenario.design, subjects=subjects))


def scenarios_from(estimates: Estimates, settings: MonteCarloSettings) -> list[Scenario]:
    """One for each study with enough subjects who have both estimates."""
    scenarios = []
    for study, members in estimates.design.studies.items():
        rows = members.start + np.flatnonzero(estimates.complete[members])
        if len(rows) >= FEWEST_SUBJECTS:
            test = equality_test(estimates.k_pm[rows], estimates.k_sd[rows])
            design, population = estimates.design.select(rows), _population(estimates, rows)
            scenarios.append(Scenario(study, design, population, test.r, test.p))
    return [_amended(scenario, settings) for scenario in scenarios]


def joined_design(designs: list[CellCounts]) -> CellCounts:
    width = max(design.trials.shape[1] for design in designs)
    pads = [(design, ((0, 0), (0, width - design.trials.shape[1]))) for design in designs]
    return CellCounts(
        tuple(subject for design in designs for subject in design.subjects),
        np.concatenate([np.pad(design.set_sizes, pad, "edge") for design, pad in pads]),
        np.concatenate([np.pad(design.trials, pad) for design, pad in pads]),
    )


def _population(estimates: Estimates, rows: Ints) -> SlotsPopulation:
    """K is the mean of a subject's two estimates, which reproduces the paper's population."""
    k = (estimates.k_pm[rows] + estimates.k_sd[rows]) / 2
    sd1 = estimates.capacities.plateau.scale[rows]
    r = np.clip(np.nan_to_num(pearson(k, sd1).r), -_STRONGEST_CORRELATION, _STRONGEST_CORRELATION)
    return SlotsPopulation(k.mean(), sd1.mean(), standard_deviation(k), standard_deviation(sd1), r)


def _amended(base: Scenario, settings: MonteCarloSettings) -> Scenario:
    values = base.population._asdict().items()
    population = SlotsPopulation(*(_either(getattr(settings, name), old) for name, old in values))
    design = _amended_design(base, settings)
    same_design = np.array_equal(
        [design.set_sizes, design.trials], [base.design.set_sizes, base.design.trials]
    )
    return Scenario(
        base.name,
        design,
        population,
        _either(settings.observed_r, base.observed_r),
        _either(settings.observed_p, base.observed_p),
        amended=population != base.population or not same_design,
    )


def _amended_design(base: Scenario, settings: MonteCarloSettings) -> CellCounts:
    """More subjects than a study has repeat its subjects' designs in turn."""
    design = base.design
    n = _either(settings.subjects, len(design))
    if settings.set_sizes:
        typical = round(float(np.median(design.trials[design.present])))
        design = _uniform_design(base.name, n, settings.set_sizes, typical)
    design = design.select(np.arange(n) % len(design))
    trials = design.present * settings.trials if settings.trials else design.trials
    if settings.trials and trials.sum(axis=1).max() > _MOST_TRIALS_A_SUBJECT:
        raise InputError(
            f"A simulated subject can have {_MOST_TRIALS_A_SUBJECT:,} trials at most.",
            "Lower {trials}, or give fewer {set_sizes}.",
        )
    return CellCounts(_numbered(base.name, n), design.set_sizes, trials)


def _uniform_design(study: str, n: int, set_sizes: tuple[int, ...], trials: int) -> CellCounts:
    grid = np.tile(np.array(set_sizes, np.int64), (n, 1))
    return CellCounts(_numbered(study, n), grid, np.full_like(grid, trials))


def _numbered(study: str, n: int) -> tuple[Subject, ...]:
    return tuple(Subject(study, str(number + 1)) for number in range(n))


def _either(given: T | None, default: T) -> T:
    return default if given is None else given

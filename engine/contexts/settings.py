"""What the context analyses let a user choose."""

from dataclasses import dataclass
from typing import TypeVar

from wmtui.engine.errors import InputError
from wmtui.engine.settings import AnalysisSettings, fields_of, option_for, setting

T = TypeVar("T")


def _alpha(default: T) -> T:
    return setting(default, "α, the eagerness to open a new cluster.", low=1e-9, high=1_000_000)


def _rho(default: T) -> T:
    return setting(default, "ρ, the chance of staying in the last cluster.", low=0, high=0.999)


def _sigma(default: T) -> T:
    return setting(default, "σ, the SD of memory noise in arena radii.", low=0.0001, high=100)


def _particles(default: T) -> T:
    return setting(default, "Particles in the filter.", low=1, high=100_000)


@dataclass(frozen=True, kw_only=True)
class FilterSettings(AnalysisSettings):
    """What every analysis of contexts shares."""

    runs: int = setting(10, "Independent runs of the filter a subject.", low=1, high=10_000)
    filter: str = setting("chen-liu", "The particle filter.", choices=("chen-liu", "fearnhead"))
    cluster_prior: str = setting(
        "auto",
        "The prior on clusters. auto takes the published one for robbins2014, from which it was "
        "derived, and learns the clusters' scale for all other data.",
        choices=("auto", "published", "learned"),
    )
    mu0: tuple[float, ...] = setting((), "Replace the prior's centre μ0: X,Y.", low=-10, high=10)
    kappa0: float | None = setting(None, "Replace the prior's κ0.", low=1e-9, high=1_000_000)
    nu0: float | None = setting(None, "Replace the prior's ν0.", low=1.1, high=100)
    lambda0: float | None = setting(
        None, "Fix the prior's scale matrix Λ0 at this times the identity.", low=1e-9, high=100
    )
    shuffle: bool = setting(False, "Show the filter each subject's trials in a random order.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.mu0) not in (0, 2):
            raise InputError(f"{option_for('mu0')} takes two numbers, as in 0.1,0.")
        for field in fields_of(type(self)):
            values = getattr(self, field.name)
            if field.many and field.default and not 0 < len(values) == len(set(values)):
                raise InputError(f"{field.option} takes one or more values, each once.")


@dataclass(frozen=True, kw_only=True)
class StickySettings(FilterSettings):
    """For the analyses that fix α and ρ."""

    sticky_rule: str = setting(
        "code",
        "The prior on moves: as the authors' code has it, or as their slides print it.",
        choices=("code", "slides"),
    )


@dataclass(frozen=True, kw_only=True)
class ContextSettings(StickySettings):
    alpha: float = _alpha(0.01)
    rho: float = _rho(0.9)
    sigma: float = _sigma(0.1)
    particles: int = _particles(100)
    draws: int = setting(100, "Predicted points a probe and run.", low=1, high=10_000)
    show: str | None = setting(None, "The subject whom the report draws. By default the first.")
    show_probes: tuple[int, ...] = setting(
        (), "That subject's probes to draw, from 1. By default one for each horizon.", low=1
    )


@dataclass(frozen=True, kw_only=True)
class SweepSettings(StickySettings):
    alpha: tuple[float, ...] = _alpha((0.01, 0.1, 1.0, 10.0))
    rho: tuple[float, ...] = _rho((0.1, 0.5, 0.9))
    sigma: tuple[float, ...] = _sigma((0.01, 0.1, 1.0))
    particles: tuple[int, ...] = _particles((100,))


@dataclass(frozen=True, kw_only=True)
class BudgetSettings(StickySettings):
    alpha: float = _alpha(0.01)
    rho: float = _rho(0.9)
    sigma: float = _sigma(0.1)
    particles: tuple[int, ...] = _particles((1, 3, 10, 30, 100, 300, 1000))


@dataclass(frozen=True, kw_only=True)
class LearningSettings(FilterSettings):
    alpha: float = setting(0.01, "α of the fixed filter it is compared with.", low=1e-9, high=1e6)
    rho: float = setting(0.9, "ρ of the fixed filter it is compared with.", low=0, high=0.999)
    sigma: float = _sigma(0.1)
    particles: int = _particles(100)

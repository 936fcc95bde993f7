"""A data set's factors and covariates, which are set once for every analysis."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TypeVar

from wmtui.engine.settings import AnalysisSettings, Settings, fields_of, setting
from wmtui.engine.trials import Trials
from wmtui.tui.document.wording import listing

S = TypeVar("S", bound=AnalysisSettings)


@dataclass(frozen=True, kw_only=True)
class StudyDesign(Settings):
    factors: tuple[str, ...] = setting(
        (),
        "A manipulation or a grouping. Fits are split by it, and tests cross it.",
        columns="factors",
    )
    covariates: tuple[str, ...] = setting(
        (), "A column of numbers to adjust for, in Contrast and Multilevel.", columns="covariates"
    )

    def describe(self) -> str:
        if not (self.factors or self.covariates):
            return "Fits pool all conditions, and Contrast chooses the likeliest one."
        return (
            f"Every view that can will follow {listing([*self.factors, *self.covariates])}. "
            "Capacity "
            "always pools conditions. Afterwards, s still changes one analysis."
        )

    def applied_to(self, settings: S, trials: Trials) -> S:
        """An analysis's first setting that names factors or conditions gets the factors."""
        fields = [field for field in fields_of(type(settings)) if field.columns]
        changes = {f.name: self.covariates for f in fields if f.columns == "covariates"}
        for field in [field for field in fields if field.columns != "covariates"][:1]:
            usable: Collection[str] = (
                self.factors if field.columns == "factors" else trials.conditions
            )
            changes[field.name] = tuple(name for name in self.factors if name in usable)
        return replace(settings, **changes)  # type: ignore[arg-type]

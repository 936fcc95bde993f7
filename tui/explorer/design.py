"""A data set's factors and covariates, which are set once for every analysis."""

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
            "Capacity always pools conditions. Afterwards, s still changes one analysis."
        )

    def applied_to(self, settings: S, trials: Trials) -> S:
        """An analysis's first setting that names factors or conditions gets the factors."""
        fields = fields_of(type(settings))
        changes = {f.name: self.covariates for f in fields if f.columns == "covariates"}
        first = next((f for f in fields if f.columns in ("factors", "conditions")), None)
        if first and first.columns == "factors":
            changes[first.name] = self.factors
        elif first:
            changes[first.name] = tuple(name for name in self.factors if name in trials.conditions)
        return replace(settings, **changes)  # type: ignore[arg-type]

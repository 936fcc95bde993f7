"""The context model in words: what was run, its caveats and its sources."""

from wmtui.engine.contexts.model import (
    PUBLISHED_STUDY,
    ClusterPrior,
    cluster_prior,
    uses_published_prior,
)
from wmtui.engine.contexts.settings import FilterSettings, StickySettings
from wmtui.engine.trials import LocationTrials
from wmtui.tui.document.wording import count, listing

MODEL_NAMES = {
    "particles": "particle filter",
    "known": "known clusters",
    "center": "center",
    "mean-radius": "mean radius",
}

_SLIDES = (
    "Kleinschmidt, D. F., & Hemmer, P. (2018). A sequential Bayesian model for learning and "
    "memory in multi-context environments. MathPsych. osf.io/dqz73"
)
_FILTERS = {
    "chen-liu": (
        "Chen & Liu, 2000",
        "Chen, R., & Liu, J. S. (2000). Mixture Kalman filters. Journal of the Royal Statistical "
        "Society B, 62, 493–508.",
    ),
    "fearnhead": (
        "Fearnhead, 2004",
        "Fearnhead, P. (2004). Particle filters for mixture models with an unknown number of "
        "components. Statistics and Computing, 14, 11–21.",
    ),
}


def citations(settings: FilterSettings) -> list[str]:
    return [_SLIDES, _FILTERS[settings.filter][1]]


def caveats(trials: LocationTrials, settings: FilterSettings) -> list[str]:
    notes = []
    if any(uses_published_prior(settings, study) for study in trials.studies):
        notes.append(
            f"The published cluster prior was derived from the blocks of {PUBLISHED_STUDY}, and "
            "the default α and ρ are its best cell, so a fit to those data is in-sample."
        )
    elif PUBLISHED_STUDY in trials.studies:
        notes.append(
            f"The default α and ρ were chosen on {PUBLISHED_STUDY}, so its fit is in-sample."
        )
    if settings.shuffle:
        notes.append("The model saw the trials in a shuffled order, which the subjects did not.")
    return notes


def model_sentences(trials: LocationTrials, settings: FilterSettings) -> str:
    """What all the analyses share, so that a report of several says it once."""
    printed = isinstance(settings, StickySettings) and settings.sticky_rule == "slides"
    rule = "as printed on their slides" if printed else "as in their code, but normalised"
    order = "in a shuffled order" if settings.shuffle else "in the order shown"
    return (
        f"Each subject's studied locations were clustered online, {order}, with the sticky "
        f"Dirichlet process mixture of Kleinschmidt and Hemmer (2018), its prior on moves {rule}. "
        f"{_prior_sentence(trials, settings)}"
    )


def runs_words(settings: FilterSettings) -> str:
    source, times = _FILTERS[settings.filter][0], count(settings.runs, "time")
    return f"a particle filter ({source}) {times} a subject"


def _prior_sentence(trials: LocationTrials, settings: FilterSettings) -> str:
    by_prior: dict[str, list[str]] = {}
    for study in trials.studies:
        by_prior.setdefault(prior_words(cluster_prior(settings, study)), []).append(study)
    parts = [
        words if len(by_prior) == 1 else f"{words} for {listing(studies)}"
        for words, studies in by_prior.items()
    ]
    return f"Clusters had a normal-inverse-Wishart prior with {'; and '.join(parts)}."


def prior_words(prior: ClusterPrior) -> str:
    fixed = f"μ0 = ({prior.x0:.3g}, {prior.y0:.3g}), ν0 = {prior.nu0:.3g}"
    if not prior.learns_scale:
        return f"{fixed}, κ0 = {prior.kappa0[0]:.3g} and Λ0 = {prior.lambda0[0]:.3g} I"
    return (
        f"{fixed} and a scale learned online, among {len(prior.spreads)} cluster SDs from "
        f"{prior.spreads[0]:.3g} to {prior.spreads[-1]:.3g} arena radii"
    )

"""The report and pages of a contrast."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from wmtui.engine.inference.contrast import Contrast, Effect
from wmtui.engine.inference.factors import Factorial
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.contrast import prose, tables
from wmtui.tui.analyses.contrast.figures import effect_charts, forest
from wmtui.tui.analyses.contrast.methods import design_notes, methods, omissions
from wmtui.tui.analyses.modelling.phrases import crossed, factor_name, level_name
from wmtui.tui.analyses.modelling.wording import similarity_note
from wmtui.tui.document.report import Report, Section, Table
from wmtui.tui.document.wording import column_listing, count, listing
from wmtui.tui.plots.figures import Chart

JOHANSEN_1980 = (
    "Johansen, S. (1980). The Welch–James approximation to the distribution of the residual sum "
    "of squares in a weighted linear regression. Biometrika, 67, 85–92."
)


def contrast_report(contrast: Contrast) -> Report:
    design, effects = contrast.design, [*contrast.effects, *contrast.rivals]
    choices = [effect.estimator.choice for effect in effects if effect.estimator.choice]
    section = effect_section(contrast)
    rivals = [rival_section(contrast)] if choices else []
    welch = [JOHANSEN_1980] if design.between and not design.is_one_way else []
    return Report(
        section.title,
        [section, *rivals, Section("", tables=[tables.scores(design, effects)])],
        notes=[*design_notes(contrast), *omissions(contrast), *similarity_note(choices[:1])],
        citations=[*dict.fromkeys(choice.model.citation for choice in choices), *welch],
        methods=" ".join(methods(contrast)),
        results=prose.results(contrast),
        answer=[" ".join(section.summary)],
    )


def effect_page(contrast: Contrast, subject: Subject) -> Section:
    if not contrast.design.is_one_way:
        return _page(contrast)
    return replace(_page(contrast), figures=_figures(contrast, subject))


# Pages are asked for again at each step to a subject, which changes one dot at most.
@lru_cache(maxsize=1)
def _page(contrast: Contrast) -> Section:
    notes = [*prose.results(contrast).split("\n\n"), *design_notes(contrast), *omissions(contrast)]
    return replace(effect_section(contrast), details=notes)


def _figures(contrast: Contrast, subject: Subject | None = None) -> list[Chart]:
    tested = (effect for effect in contrast.effects if effect.tested)
    return [chart for effect in tested for chart in effect_charts(effect, contrast.design, subject)]


def effect_section(contrast: Contrast) -> Section:
    design, effects = contrast.design, contrast.effects
    return Section(
        f"Contrast across {crossed(design.names)}",
        [_lead(design, effects), *(prose.headline(effect, design) for effect in effects)],
        _figures(contrast),
        _tables(contrast),
    )


def _lead(design: Factorial, effects: Sequence[Effect]) -> str:
    sources = dict.fromkeys(
        f"{effect.estimator.name}{' model' if effect.estimator.choice else ''}"
        for effect in effects
    )
    first, kind = design.factors[0], "paired" if design.within else "independent groups"
    what = f"{len(first.levels)} levels of {factor_name(first)}"
    if not design.is_one_way:
        kind = "mixed design" if design.within and design.between else kind
        covariates = column_listing(map(str, design.covariates))
        what = crossed(design.names) + (f", adjusted for {covariates}" if covariates else "")
    elif len(first.levels) == 2:
        what = f"{level_name(first, 1)} against {level_name(first, 0)}"
    lead = f"{count(len(design.people), 'subject')}, {kind}, {listing(sources)}: {what}."
    if design.passed_over:
        lead += f" Not {column_listing(design.passed_over, 2)}: see the notes."
    return lead


def _tables(contrast: Contrast) -> list[Table]:
    design, effects = contrast.design, contrast.effects
    pairs = [(effect, pair) for effect in effects for pair in effect.pairs]
    differences = tables.differences("contrasts", "Differences, with 95% intervals", design, pairs)
    means = tables.levels(design, effects)
    if design.is_one_way:
        every = [*effects, *contrast.rivals]
        return [differences, means, tables.omnibus("omnibus", "Overall tests", design, every)]
    pairs = [(effect, pair) for effect in effects for pair in effect.simple_effects]
    return [
        tables.omnibus("omnibus", "Analysis of variance", design, effects),
        means,
        differences,
        tables.differences("simple_effects", "Simple effects, with 95% intervals", design, pairs),
    ]


@lru_cache(maxsize=1)
def rival_section(contrast: Contrast, finished: bool = True) -> Section:
    design = contrast.design
    compared = {effect: contrast.rivals_of(effect) for effect in contrast.effects}
    families = [[effect, *rivals] for effect, rivals in compared.items() if rivals]
    verdicts = list(filter(None, (prose.robustness(contrast, effect) for effect in compared)))
    nothing = (
        "No other model that suits these data was tested on these parameters."
        if finished
        else "Fitting the other models."
    )
    return Section(
        "Under other models",
        verdicts or [nothing],
        [forest(family, design) for family in families if design.shape in ((2,), (2, 2))],
        tables.under_other_models(design, families),
        _different_meanings(families),
    )


def _different_meanings(families: Sequence[Sequence[Effect]]) -> list[str]:
    meanings = [
        f"in {rival.estimator.name}, {rival.name} is the {rival.quantity.label}"
        for first, *rivals in families
        for rival in rivals
        if rival.quantity.label != first.quantity.label
    ]
    return [f"Compare directions rather than sizes: {'; '.join(meanings)}."] if meanings else []

"""The report of `contexts`."""

from wmtui.engine.contexts.analysis import ContextResult
from wmtui.engine.contexts.settings import ContextSettings
from wmtui.engine.trials import LocationTrials
from wmtui.tui.analyses.contexts import accounts, clusters, model, prediction, recall
from wmtui.tui.analyses.contexts.slides import slides_section
from wmtui.tui.document.report import Report
from wmtui.tui.document.wording import count, listing

TITLE = "Contexts: clustering, recall and prediction"


def contexts_report(
    result: ContextResult, trials: LocationTrials, settings: ContextSettings
) -> Report:
    fit = result.fits.get(result.shown) or next(iter(result.fits.values()))
    sections, findings = [], [clusters.clusters_sentence(result)]
    if result.answered:
        sections.append(recall.recall_section(result, fit))
        sections.append(accounts.accounts_section(result))
        findings += [*recall.recall_sentences(result), *accounts.accounts_sentences(result)]
    if len(result.probes):
        densities = result.densities.items() if result.shown in result.fits else ()
        arenas = [prediction.density_arena(fit.stream, *each) for each in densities]
        sections.append(prediction.prediction_section(result, arenas))
        findings += prediction.prediction_sentences(result)
    sections.append(clusters.clusters_section(result, fit))
    if slides := slides_section(result, trials, settings):
        sections.append(slides)
    caveats = model.caveats(trials, settings)
    scored = len(result.accounts.subjects) if result.accounts else 0
    return Report(
        TITLE,
        sections,
        [
            *caveats,
            *recall.left_out_notes(result),
            *accounts.unscored_notes(len(result.fits), scored),
        ],
        model.citations(settings),
        " ".join([*_methods(result, trials, settings), *caveats]),
        " ".join(findings),
        answer=[
            " ".join(
                accounts.verdict_sentences(result.accounts) if result.accounts else findings[:1]
            )
        ],
    )


def _methods(result: ContextResult, trials: LocationTrials, settings: ContextSettings) -> list[str]:
    details = (
        f"{count(settings.particles, 'particle')}, α = {settings.alpha:g} and ρ = {settings.rho:g}"
    )
    sentences = [
        model.model_sentences(trials, settings),
        f"We ran {model.runs_words(settings)}, with {details}.",
    ]
    if result.answered:
        baselines = listing(result.recall["model"][1:].map(model.MODEL_NAMES))
        sentences.append(
            f"Recall combined the studied point (σ = {settings.sigma:g} arena radii) with its "
            "cluster by their precisions, and was scored by the cosine between the model's and "
            f"the subject's errors. The baselines were {baselines}."
        )
    if result.accounts:
        sentences.append(accounts.LIKELIHOOD_METHODS)
    if len(result.probes):
        sentences.append(
            f"At each prediction probe every run drew {count(settings.draws, 'point')} from the "
            "model's predictive distribution, and we took their mean distance from the last "
            "studied point."
        )
    return sentences

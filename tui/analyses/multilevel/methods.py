"""How a multilevel model was specified and sampled, in sentences."""

from collections.abc import Iterator

from wmtui.engine.multilevel.analysis import Findings, MultilevelFit
from wmtui.engine.multilevel.chains import WARM_UP
from wmtui.engine.multilevel.diagnostics import CHAINS
from wmtui.engine.multilevel.formula import name_of
from wmtui.engine.multilevel.model import Multilevel
from wmtui.tui.analyses.modelling.phrases import FULL_CIRCLE, model_phrase
from wmtui.tui.analyses.multilevel.findings import convergence
from wmtui.tui.analyses.multilevel.wording import link_scale, shown_factors
from wmtui.tui.document.citations import VEHTARI_2021
from wmtui.tui.document.wording import column_listing, count, listing

CITATIONS = (
    "Hoffman, M. D., & Gelman, A. (2014). The No-U-Turn sampler: Adaptively setting path lengths "
    "in Hamiltonian Monte Carlo. Journal of Machine Learning Research, 15, 1593–1623.",
    VEHTARI_2021,
    "Wagenmakers, E.-J., Lodewyckx, T., Kuriyal, H., & Grasman, R. (2010). Bayesian hypothesis "
    "testing for psychologists: A tutorial on the Savage–Dickey method. Cognitive Psychology, 60, "
    "158–189.",
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using "
    "leave-one-out cross-validation and WAIC. Statistics and Computing, 27, 1413–1432.",
)


def methods(fit: MultilevelFit, findings: Findings) -> str:
    return " ".join(_sentences(fit, findings))


def _sentences(fit: MultilevelFit, findings: Findings) -> Iterator[str]:
    multilevel = fit.multilevel
    yield (
        f"We fitted {model_phrase(multilevel.choice)} to {fit.trials:,} trials from "
        f"{count(multilevel.people, 'subject')}, as a Bayesian multilevel model."
    )
    scales = listing(link_scale(multilevel, formula.parameter) for formula in multilevel.formulas)
    formulas = "; ".join(formula.text for formula in multilevel.formulas)
    yield f"The linear predictors, of {scales}, were: {formulas}."
    if shown_factors(multilevel):
        yield "Factors had orthonormal contrasts that sum to zero, with later levels positive."
    if covariates := [
        f"{n} (M = {c.mean:.3g}, SD = {c.sd:.3g})" for n, c in multilevel.covariates.items()
    ]:
        yield f"We standardised {listing(covariates)}."
    yield f"The priors were {listing(_priors(multilevel), 99)}."
    jumps = ", with Metropolis jumps between each subject's modes" if multilevel.has_kinks else ""
    yield (
        f"We ran {CHAINS} chains of the No-U-Turn sampler{jumps}, each with {WARM_UP} warm-up "
        "draws "
        f"and {findings.sampling.length:,} more."
    )
    if findings.sampling.passes:
        yield convergence(findings.sampling)
    yield (
        "Condition means are averages over the population of subjects"
        f"{', at the mean of each covariate' if covariates else ''}. We give their posterior "
        "medians, "
        "and coefficients' posterior means (b), with central 95% credible intervals in brackets."
    )
    if len(findings.effects):
        yield "Bayes factors are Savage–Dickey density ratios for a term's population effects."
    yield from cautions(fit)


def prior_rows(multilevel: Multilevel) -> list[tuple[str, str, str]]:
    """Each parameter, role and prior that is in use."""
    roles = ["intercept" if each.is_mean else "effect" for each in multilevel.fixed]
    roles += ["sd"] * len(multilevel.varying)
    rows = zip(
        map(multilevel.name_of, multilevel.regressors),
        roles,
        map(str, multilevel.priors),
        strict=True,
    )
    correlations = [("", "cor", str(multilevel.prior(0, "cor")))] if len(multilevel.pairs) else []
    return [*dict.fromkeys(rows), *correlations]


def _priors(multilevel: Multilevel) -> Iterator[str]:
    phrases = {
        "intercept": "intercepts",
        "effect": "effects",
        "sd": "SDs across subjects",
        "cor": "correlations",
    }
    for role, phrase in phrases.items():
        own = {name: prior for name, its, prior in prior_rows(multilevel) if its == role}
        for prior in dict.fromkeys(own.values()):
            whose = [name for name in own if own[name] == prior]
            yield f"{prior} for {phrase}" + (
                f" of {listing(whose)}" if len(whose) < len(own) else ""
            )


def cautions(fit: MultilevelFit) -> Iterator[str]:
    multilevel = fit.multilevel
    if fit.ignored:
        yield f"The model leaves out {column_listing(fit.ignored)}, whose levels are pooled."
    if fit.left_out:
        yield f"We left out {count(fit.left_out, 'trial')} that had no level of some factor."
    if multilevel.has_mixed_periods:
        yield FULL_CIRCLE
    if rigid := [
        f"{name_of(each.term)} on {multilevel.name_of(each)}" for each in multilevel.without_slopes
    ]:
        yield (
            f"Subjects are taken not to differ in {listing(rigid, 4)}. If they do, the intervals "
            "are too narrow and the Bayes factors too large."
        )

"""What the capacity tests say, in sentences."""

from collections.abc import Iterator

import numpy as np

from wmtui.engine.capacity.agreement import Agreement, Scope
from wmtui.engine.capacity.analysis import CapacityResult
from wmtui.engine.capacity.calibration import CRITERION, FEWEST_SIMULATIONS, Verdict
from wmtui.engine.capacity.equality import FEWEST_SUBJECTS, Equality
from wmtui.engine.capacity.estimates import PAPER_SET_SIZES, Caution, Estimates
from wmtui.engine.capacity.plateau import FEWEST_SET_SIZES
from wmtui.engine.fitting.flags import word
from wmtui.tui.analyses.capacity.subject import FLAG_MEANINGS
from wmtui.tui.document.wording import count, listing, number, p_value

SIGNIFICANT = 0.05

F_TEST_CAVEAT = (
    "The p of the paper's F test is not an error rate. Noise in K_SD flattens the regression, so "
    "that the test often rejects a true slots model. The calibrated p-values are the shares of "
    "studies, simulated from each subject's best-fitting slots model, with an F at least as large "
    f"or an r at least as small. If either is {CRITERION} or less, the data are inconsistent with "
    "slots. Otherwise the result is inconclusive, which is no evidence for slots."
)
UNITS = "SDs are in degrees on the full circle, on which orientations are doubled."


def why_untested(test: Equality, unit: str = "subjects") -> str:
    """Empty if the test is defined."""
    if test.n < FEWEST_SUBJECTS:
        return f"needs {FEWEST_SUBJECTS} {unit} with both estimates, and has {test.n}"
    if np.isnan(test.slope):
        return f"K_SD is the same in all {unit}"
    return "the points lie exactly on a line" if np.isnan(test.f) else ""


def f_statistics(test: Equality) -> str:
    f = f"F(2, {test.n - 2}) = {test.f:.2f}"
    return f"{f}, {p_value(test.p)}, ΔBIC = {number(test.delta_bic, '.1f')}"


def verdict_sentence(result: CapacityResult, scope: Scope) -> str:
    name = "Pooled" if scope is None else scope
    test, calibrated = result.standard.tests[scope], result.calibrated(scope)
    if reason := why_untested(test):
        if not result.estimates.complete.any():
            reason = f"K_SD needs {FEWEST_SET_SIZES} usable set sizes, and no subject has that many"
        return f"{name}: no test of equality ({reason})."
    if not result.planned_simulations:
        return f"{name}: no verdict without calibration. The paper's test: {f_statistics(test)}."
    if result.calibrating or not calibrated:
        progress = f"{result.simulations:,} of {result.planned_simulations:,} simulations"
        return f"{name}: calibrating, {progress}."
    p_values = f"{p_value(calibrated.p)} for F, {number(calibrated.r_p, 'p')} for r"
    return f"{name}: {calibrated.verdict} (calibrated {p_values})."


def summary(result: CapacityResult) -> Iterator[str]:
    standard = result.standard
    scope, test = standard.overall_scope, standard.overall
    yield " ".join([verdict_sentence(result, scope), *_meaning(result.verdict(scope))])
    if not np.isnan(test.f):
        yield agreement_sentences(result)
    if scope is None and standard.tested_studies:
        yield " ".join([*_study_verdicts(result), studies_sentence(standard)])


def _meaning(verdict: Verdict | None) -> Iterator[str]:
    if verdict is Verdict.INCONSISTENT:
        yield "The two estimates of capacity agree less well than a slots model would make them."
    elif verdict is Verdict.INCONCLUSIVE:
        yield "A slots model could give this degree of agreement. Other models could too."


def agreement_sentences(result: CapacityResult) -> str:
    test, (k_pm, k_sd, _) = result.standard.overall, result.estimates.spreads
    return (
        f"In {count(test.n, 'subject')}, capacity was {k_pm.mean:.2f} (SD {k_pm.sd:.2f}) from the "
        f"guess rate, K_Pm, and {k_sd.mean:.2f} (SD {k_sd.sd:.2f}) from the plateau in "
        f"variability, K_SD. The correlation between them was r = {number(test.r)}, "
        f"{p_value(test.r_p)}. The test of equality of Bays (2018) gave {f_statistics(test)}."
    )


def _study_verdicts(result: CapacityResult) -> Iterator[str]:
    clauses = []
    for verdict in Verdict:
        studies = [s for s in result.estimates.design.studies if result.verdict(s) is verdict]
        if studies:
            clauses.append(f"{verdict} in {len(studies):,} ({listing(studies)})")
    if clauses:
        yield f"Study by study, the result was {' and '.join(clauses)}."


def significant_studies(agreement: Agreement) -> tuple[list[Equality], list[Equality]]:
    """The tests that reject equality, and those whose correlation differs from zero."""
    tests = agreement.tested_studies.values()
    return [t for t in tests if t.p < SIGNIFICANT], [t for t in tests if t.r_p < SIGNIFICANT]


def studies_sentence(agreement: Agreement) -> str:
    rejecting, correlated = significant_studies(agreement)
    studies = count(len(agreement.tested_studies), "study", "studies")
    return (
        f"The uncalibrated F test rejected equality in {len(rejecting)} of {studies} (mean ΔBIC = "
        f"{number(agreement.mean_delta_bic, '.1f')}), and r was significant in {len(correlated)} "
        f"(mean r = {number(agreement.mean_r)})."
    )


def estimate_notes(estimates: Estimates) -> Iterator[str]:
    """What limits any analysis of these estimates."""
    if missing := int((~estimates.complete).sum()):
        yield (
            f"{count(missing, 'subject has', 'subjects have')} no K_SD and cannot enter the tests: "
            f"it needs {FEWEST_SET_SIZES} set sizes at which responses differ from pure guessing."
        )
    if guessing := int(estimates.guessing_cells):
        cells = count(guessing, "cell is", "cells are")
        yield f"{cells} no better than pure guessing, and left out of both estimates."
    design = estimates.design
    short = estimates.short_design & estimates.complete
    if studies := [study for study, rows in design.studies.items() if short[rows].any()]:
        yield (
            f"The design falls short of the paper's, which needs {PAPER_SET_SIZES} set sizes "
            f"including 1, for {count(int(short.sum()), 'subject')} of {listing(studies)}."
        )
    if studies := design.mixed_studies:
        yield f"Set sizes differ between the subjects of {listing(studies)}. Each has their own."


def calibration_notes(result: CapacityResult) -> Iterator[str]:
    tests = result.standard.tests
    yield from (verdict_sentence(result, s) for s, test in tests.items() if np.isnan(test.f))
    if not result.planned_simulations:
        if not np.isnan(result.standard.overall.f):
            yield "There is no verdict, since --calibration is 0. The F test alone cannot give one."
    elif result.planned_simulations < FEWEST_SIMULATIONS:
        yield (
            f"With under {FEWEST_SIMULATIONS} simulations no verdict can be other than "
            "inconclusive. Raise --calibration."
        )
    for scope in tests:
        if (test := result.calibrated(scope)) and len(test.f) < result.simulations:
            lost = count(result.simulations - len(test.f), "simulation")
            yield f"{scope or 'Pooled'}: the test was undefined in {lost}, not counted."


def flag_glossary(estimates: Estimates) -> Iterator[str]:
    used = Caution(int(np.bitwise_or.reduce(estimates.cautions)))
    if meanings := [
        f"{word(flag)}: {text}" for flag, text in FLAG_MEANINGS.items() if flag in used
    ]:
        yield f"Flagged subjects stay in the tests. {'. '.join(meanings)}."


def methods_paragraph(result: CapacityResult) -> str:
    sentences = [
        "Each subject's errors at each set size N were fitted by maximum likelihood with a mixture "
        "of a von Mises and a uniform distribution (Zhang & Luck, 2008). Following Bays (2018), "
        "capacity was estimated as the largest N·Pm (K_Pm), and by a least-squares fit of SD(N) = "
        "SD1·sqrt(min(N, K)) (K_SD)."
    ]
    if result.estimates.guessing_cells:
        sentences.append("Cells within 3 log-likelihood units of pure guessing were left out.")
    if not np.isnan(result.standard.overall.f):
        sentences.append("An F test compared K_Pm = K_SD with the regression of K_Pm on K_SD.")
    if result.simulations:
        sentences.append(
            f"F and the correlation r were calibrated against {result.simulations:,} simulations "
            "of the same subjects, set sizes and trial counts, from the slots model at each "
            "subject's maximum-likelihood K and SD1. The data were judged inconsistent with that "
            f"model if either one-sided p was {CRITERION} or less."
        )
    return " ".join(sentences)


def results_paragraph(result: CapacityResult) -> str:
    scope, test = result.standard.overall_scope, result.standard.overall
    if np.isnan(test.f):
        return ""
    sentences = [agreement_sentences(result)]
    if (calibrated := result.calibrated(scope)) and (verdict := result.verdict(scope)):
        sentences.append(
            f"Calibrated by simulation, the result was {verdict} ({p_value(calibrated.p)} for F, "
            f"{p_value(calibrated.r_p)} for r)."
        )
    if scope is None and result.standard.tested_studies:
        sentences += [*_study_verdicts(result), studies_sentence(result.standard)]
    return " ".join(sentences)

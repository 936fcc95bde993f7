"""What the capacity tests say, in sentences."""

from collections.abc import Iterator

import numpy as np

from wmtui.engine.capacity.agreement import Agreement, Scope
from wmtui.engine.capacity.analysis import CapacityResult
from wmtui.engine.capacity.equality import FEWEST_SUBJECTS, Equality
from wmtui.engine.capacity.estimates import PAPER_SET_SIZES, Caution, Estimates
from wmtui.engine.capacity.likelihood.subject import USUAL_SWAP_RATE
from wmtui.engine.capacity.likelihood.verdict import (
    CRITERION,
    FEWEST_SIMULATIONS,
    TwoCapacities,
    Verdict,
)
from wmtui.engine.capacity.plateau import FEWEST_SET_SIZES
from wmtui.engine.fitting.flags import word
from wmtui.tui.analyses.capacity.subject import FLAG_MEANINGS
from wmtui.tui.document.wording import count, listing, number, p_value

SIGNIFICANT = 0.05

F_TEST_CAVEAT = (
    "The p of the paper's F test is not an error rate. Noise in K_SD flattens the regression, so "
    "that the test often rejects a true slots model. Its calibrated p-values are the shares of "
    "simulated slots studies with an F at least as large or an r at least as small, and they have "
    "little power."
)
VERDICT_KEY = (
    "The verdict rests on G, twice the log-likelihood that the trials gain if guesses and the "
    f"plateau in SD each have a capacity of their own. If its calibrated p is {CRITERION} or "
    "less, the data are inconsistent with slots of fixed precision. Otherwise the result is "
    "inconclusive, which is no evidence for slots."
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
    name, test = "Pooled" if scope is None else scope, result.test(scope)
    if not result.standard.tests[scope].n:
        reason = f"K_SD needs {FEWEST_SET_SIZES} usable set sizes, and no subject has that many"
        return f"{name}: no test of equality ({reason})."
    if test is None:
        return f"{name}: fitting one capacity and two."
    if not result.planned_simulations:
        return f"{name}: no verdict without calibration (G = {test.g:.1f})."
    if test.verdict is None:
        return f"{name}: G = {test.g:.1f}, calibrating."
    return f"{name}: {test.verdict} (G = {test.g:.1f}, calibrated {p_value(test.p)})."


def summary(result: CapacityResult) -> Iterator[str]:
    standard = result.standard
    scope, test = standard.overall_scope, standard.overall
    yield " ".join([verdict_sentence(result, scope), *_meaning(result.verdict(scope))])
    if not np.isnan(test.f):
        yield agreement_sentences(result)
    if by_study := " ".join(_by_study(result)):
        yield by_study


def _meaning(verdict: Verdict | None) -> Iterator[str]:
    if verdict is Verdict.INCONSISTENT:
        yield "Guesses and the plateau in SD need different capacities, where slots have one."
    elif verdict is Verdict.INCONCLUSIVE:
        yield (
            "One capacity could explain both guesses and the plateau in SD. Other models could too."
        )


def agreement_sentences(result: CapacityResult) -> str:
    test, (k_pm, k_sd, _) = result.standard.overall, result.estimates.spreads
    return (
        f"In {count(test.n, 'subject')}, capacity was {k_pm.mean:.2f} (SD {k_pm.sd:.2f}) from the "
        f"guess rate, K_Pm, and {k_sd.mean:.2f} (SD {k_sd.sd:.2f}) from the plateau in "
        f"variability, K_SD. The correlation between them was r = {number(test.r)}, "
        f"{p_value(test.r_p)}. The test of equality of Bays (2018) gave {f_statistics(test)}."
    )


def _by_study(result: CapacityResult) -> Iterator[str]:
    if result.standard.overall_scope is not None:
        return
    clauses = []
    for verdict in Verdict:
        studies = [s for s in result.estimates.design.studies if result.verdict(s) is verdict]
        if studies:
            clauses.append(f"{verdict} in {len(studies):,} ({listing(studies)})")
    if clauses:
        yield f"Study by study, G was {' and '.join(clauses)}."
    if result.standard.tested_studies:
        yield studies_sentence(result.standard)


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
    for scope, paper_test in tests.items():
        if not paper_test.n:
            yield verdict_sentence(result, scope)
        elif reason := why_untested(paper_test):
            yield f"{scope or 'Pooled'}: the paper's F test is undefined ({reason})."
    if not result.planned_simulations:
        if result.two_capacities:
            yield (
                "There is no verdict, since --calibration is 0. Neither G nor F alone can give one."
            )
    elif result.planned_simulations < FEWEST_SIMULATIONS:
        yield (
            f"With under {FEWEST_SIMULATIONS} simulations no verdict can be other than "
            "inconclusive. Raise --calibration."
        )
    found = result.two_capacities
    if found and found.simulated and (unknown := int((~found.has_non_targets).sum())):
        yield (
            f"{count(unknown, 'subject has', 'subjects have')} no non-targets in the data, so the "
            f"calibration assumes that {USUAL_SWAP_RATE:.1%} of their responses go to each. If "
            "they swap much more than that, the verdict may be due to swaps."
        )
    for scope in tests:
        if (test := result.calibrated(scope)) and len(test.f) < result.simulations:
            lost = count(result.simulations - len(test.f), "simulation")
            yield f"{scope or 'Pooled'}: the F test was undefined in {lost}, not counted."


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
            "subject's maximum-likelihood K and SD1."
        )
    if found := result.two_capacities:
        sentences.append(
            "Each subject's trials were also fitted with Pm = (1 − λ)·min(1, K_guess/N) and SD = "
            "SD1·sqrt(m + (1 − m)·min(N, K_plateau)), where λ is a lapse rate and m a share of "
            "response noise, once with equal capacities and once with separate ones. G is twice "
            "the gain in log-likelihood, summed over subjects."
        )
        if found.simulated:
            sentences.append(_calibration_of_g(found, result.planned_simulations))
    return " ".join(sentences)


def _calibration_of_g(found: TwoCapacities, simulations: int) -> str:
    usual, known = f"{USUAL_SWAP_RATE:.1%} a non-target", found.has_non_targets
    rate = "the subject's fitted rate" if known.any() else f"an assumed {usual}"
    if known.any() and not known.all():
        rate += f" ({usual} where those were not recorded)"
    return (
        f"It was calibrated against {simulations:,} studies that combined simulated copies of each "
        f"subject's one-capacity fit, with swaps at {rate}. The data were judged inconsistent with "
        f"slots if p was {CRITERION} or less."
    )


def results_paragraph(result: CapacityResult) -> str:
    scope, sentences = result.standard.overall_scope, []
    if (test := result.test(scope)) and test.verdict:
        sentences.append(
            f"The likelihood-ratio test of one capacity against two was {test.verdict} "
            f"(G = {test.g:.1f} in {count(test.n, 'subject')}, calibrated {p_value(test.p)})."
        )
    if not np.isnan(result.standard.overall.f):
        sentences.append(agreement_sentences(result))
    if calibrated := result.calibrated(scope):
        sentences.append(
            f"Calibrated by simulation, that test gave {p_value(calibrated.p)} for F and "
            f"{p_value(calibrated.r_p)} for r."
        )
    return " ".join([*sentences, *_by_study(result)])

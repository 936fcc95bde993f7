"""The capacity tests of Bays (2018) beside ours."""

from wmtui.datasets.dataset import Dataset
from wmtui.engine.capacity.agreement import Agreement
from wmtui.engine.capacity.analysis import CapacityResult
from wmtui.engine.capacity.equality import Equality
from wmtui.tui.analyses.capacity.paper import has_paper_studies, paper_caveat, paper_table
from wmtui.tui.analyses.capacity.prose import significant_studies
from wmtui.tui.document.report import Section
from wmtui.tui.document.wording import number


def paper_section(dataset: Dataset, result: CapacityResult) -> Section | None:
    standard = result.standard
    if not (has_paper_studies(dataset) and standard.across_studies):
        return None
    pooled, across, sd1 = standard.overall, standard.across_studies, result.estimates.spreads[2]
    r = {name: number(r) for name, (_, r, _) in standard.correlations.items()}
    by_sd, by_items = result.methods["bilinear-sd"], result.methods["bilinear-items"]
    rows = [
        ("Studies rejecting equality; with a significant r", "6 of 8; 1", _counts(standard)),
        ("Mean ΔBIC", "17.9", number(standard.mean_delta_bic, ".1f")),
        ("Mean r", "0.19", number(standard.mean_r)),
        ("Pooled: p; r", "<0.001; 0.25", _p_and_r(pooled)),
        ("Pooled ΔBIC", "107", number(pooled.delta_bic, ".0f")),
        ("Pooled r, z-scored within study", "0.21", r["z-scored"]),
        ("Pooled r, no estimate at the largest N", "0.09", r["without-ceiling"]),
        ("r of |K_Pm − K_SD| with RMSE", "0.08", r["difference-against-rmse"]),
        ("Across studies, averaged fits: p; r", "0.006; 0.47", _p_and_r(across["averaged-fits"])),
        ("Across studies, mean K: p; r", "0.022; 0.35", _p_and_r(across["mean-capacities"])),
        ("SD1 (°), mean ± SD", "17.4 ± 5.3", f"{sd1.mean:.1f} ± {sd1.sd:.1f}"),
        ("Bilinear SD: rejecting; significant r", "6 of 8; 1", _counts(by_sd)),
        ("Bilinear SD: mean ΔBIC", "17.6", number(by_sd.mean_delta_bic, ".1f")),
        ("Bilinear N·Pm: rejecting; significant r", "6 of 8; 1", _counts(by_items)),
        ("Bilinear N·Pm: mean ΔBIC", "15.2", number(by_items.mean_delta_bic, ".1f")),
        ("Bilinear N·Pm: mean r", "0.37", number(by_items.mean_r)),
    ]
    table = paper_table("paper", rows)
    return Section("Comparison with Bays (2018)", tables=[table], details=[paper_caveat(dataset)])


def _counts(agreement: Agreement) -> str:
    rejecting, correlated = significant_studies(agreement)
    return f"{len(rejecting)} of {len(agreement.tested_studies)}; {len(correlated)}"


def _p_and_r(test: Equality) -> str:
    return f"{number(test.p, 'p')}; {number(test.r)}"

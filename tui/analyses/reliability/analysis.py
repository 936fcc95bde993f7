"""`wmtui reliability`."""

from wmtui.engine.capacity.reliability import (
    ReliabilityResult,
    ReliabilitySettings,
    bootstrap_reliability,
)
from wmtui.tui.analyses.reliability.report import (
    intervals_page,
    reliability_page,
    reliability_report,
)
from wmtui.tui.running.declaration import Analysis, View

_RELIABILITY = """\
Could noise alone hide the agreement between K_Pm and K_SD? Each subject's trials are resampled \
twice, and each estimate is correlated with itself across subjects. The histograms show those \
correlations, and their mean is the paper's bootstrap reliability. It flatters noise, since both \
resamples share the real sample's noise. Split-half reliability uses two halves of the trials \
instead, and comes closer to what a second session would give.

The corrected r is what the correlation between K_Pm and K_SD would be without that noise. Under a \
slots model it would be high. It is withheld where the reliabilities cannot support it."""

_INTERVALS = """\
How well each subject's two estimates are known: the middle 95% of their values over bootstrap \
resamples of the trials. An interval that reaches the smallest or largest set size is cut off by \
the design, and the true value may lie beyond it."""

ANALYSIS = Analysis[ReliabilitySettings, ReliabilityResult](
    name="reliability",
    title="Reliability",
    kind="circular",
    settings=ReliabilitySettings,
    run=lambda dataset, settings, runner: bootstrap_reliability(dataset.circular, settings, runner),
    report=reliability_report,
    views=(
        View("Checks", "Reliability", _RELIABILITY, reliability_page),
        View("Checks", "Intervals", _INTERVALS, intervals_page, per_subject=True),
    ),
)

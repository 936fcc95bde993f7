"""The context model's fit to recall over a grid of parameters."""

from wmtui.engine.contexts.settings import SweepSettings
from wmtui.engine.contexts.streams import has_responses
from wmtui.engine.contexts.sweep import SweepResult, sweep
from wmtui.tui.analyses.contexts.model import caveats
from wmtui.tui.analyses.sweep.fitted import fitted_view
from wmtui.tui.analyses.sweep.report import TITLE, sweep_report, sweep_section
from wmtui.tui.running.declaration import Analysis, View

ANALYSIS: Analysis[SweepSettings, SweepResult] = Analysis(
    "sweep",
    TITLE,
    "location",
    SweepSettings,
    lambda dataset, settings, runner: sweep(dataset.locations, settings, runner),
    lambda outcome: sweep_report(outcome.result, outcome.data.locations, outcome.settings),
    [
        View(
            "Sweeps",
            "Sweep",
            "The mean cosine between the model's and the subjects' recall errors, against the "
            "eagerness to open clusters (α), for each stickiness (ρ) and memory noise (σ). Dashed"
            " lines are the baselines. Bars across runs show only the filter's own randomness. "
            "Whether a difference would hold for other people is a matter for the band across "
            "subjects.",
            page=lambda outcome, _: sweep_section(
                outcome.result, caveats(outcome.data.locations, outcome.settings)
            ),
            applies=lambda dataset: has_responses(dataset.locations),
        ),
        fitted_view("Sweep fit"),
    ],
    distributed=True,
)

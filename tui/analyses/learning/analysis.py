"""A particle filter that learns its own parameters."""

from wmtui.engine.contexts.learning import LearningResult, learn
from wmtui.engine.contexts.settings import LearningSettings
from wmtui.tui.analyses.contexts.model import caveats
from wmtui.tui.analyses.learning.report import TITLE, learning_report, learning_section
from wmtui.tui.running.declaration import Analysis, View

ANALYSIS: Analysis[LearningSettings, LearningResult] = Analysis(
    "learning",
    TITLE,
    "location",
    LearningSettings,
    lambda dataset, settings, runner: learn(dataset.locations, settings, runner),
    lambda outcome: learning_report(outcome.result, outcome.data.locations, outcome.settings),
    [
        View(
            "Sweeps",
            "Learning",
            "This filter is told neither how long contexts last (ρ), how often new ones appear "
            "(α), nor how large they are. The curves are its estimates after each trial, averaged"
            " over runs. It is compared with the filter that fixes α and ρ. Where it finds a "
            "single cluster, staying and returning look alike, and ρ remains near its prior mean "
            "of 0.5.",
            page=lambda outcome, subject: learning_section(
                outcome.result, subject, caveats(outcome.data.locations, outcome.settings)
            ),
        )
    ],
)

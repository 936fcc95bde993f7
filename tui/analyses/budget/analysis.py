"""The context model's fit to recall against the number of particles."""

from wmtui.engine.contexts.settings import BudgetSettings
from wmtui.engine.contexts.streams import has_responses
from wmtui.engine.contexts.sweep import SweepResult, sweep
from wmtui.tui.analyses.budget.report import TITLE, budget_report, budget_section
from wmtui.tui.analyses.contexts.model import caveats
from wmtui.tui.analyses.sweep.fitted import fitted_view
from wmtui.tui.running.declaration import Analysis, View

ANALYSIS: Analysis[BudgetSettings, SweepResult] = Analysis(
    "budget",
    TITLE,
    "location",
    BudgetSettings,
    lambda dataset, settings, runner: sweep(dataset.locations, settings, runner),
    lambda outcome: budget_report(outcome.result, outcome.data.locations, outcome.settings),
    [
        View(
            "Sweeps",
            "Budget",
            "How many hypotheses must the model keep to recall as people do? One particle commits"
            " to a single clustering, and many approach the ideal observer. The fit to the dots "
            "rises with the budget, but the fit to behaviour need not. Dashed lines are the "
            "baselines.",
            page=lambda outcome, _: budget_section(
                outcome.result, caveats(outcome.data.locations, outcome.settings)
            ),
            applies=lambda dataset: has_responses(dataset.locations),
        ),
        fitted_view("Budget fit"),
    ],
    distributed=True,
)

"""`wmtui montecarlo`."""

from wmtui.engine.capacity.montecarlo import MonteCarloResult, monte_carlo
from wmtui.engine.capacity.scenarios import MonteCarloSettings
from wmtui.tui.analyses.modelling.support import has_capacities, has_subjects
from wmtui.tui.analyses.montecarlo.report import monte_carlo_page, monte_carlo_report
from wmtui.tui.running.declaration import Analysis, View

_HELP = """\
What would the analysis find if memory really had slots? Each repetition draws new subjects, \
simulates their trials and analyses them as real ones. The histograms show the correlation between \
K_Pm and K_SD, and the p of the paper's F test; the dashed lines are the observed values.

Each study is simulated with its own design and a population like its own subjects. In the \
settings, the design "paper" gives the experiment of Bays (2018) instead, and you can set any \
number of subjects, set sizes or trials. The hybrid variant lets precision vary between trials."""

ANALYSIS = Analysis[MonteCarloSettings, MonteCarloResult](
    name="montecarlo",
    title="Monte Carlo",
    kind="circular",
    settings=MonteCarloSettings,
    run=lambda dataset, settings, runner: monte_carlo(dataset.circular, settings, runner),
    run_without_data=lambda settings, runner: monte_carlo(None, settings, runner),
    report=monte_carlo_report,
    views=(View("Capacity", "Monte Carlo", _HELP, monte_carlo_page),),
    distributed=True,
    applies=lambda data: has_capacities(data) and has_subjects(data),
)

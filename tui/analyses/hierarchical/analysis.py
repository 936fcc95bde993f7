"""`wmtui hierarchical`."""

from wmtui.engine.capacity.hierarchical.posterior import (
    FEWEST_SUBJECTS,
    HierarchicalSettings,
    Posterior,
    estimate_correlations,
)
from wmtui.tui.analyses.hierarchical.report import (
    TITLE,
    hierarchical_report,
    posterior_page,
    shrinkage_page,
    traces_page,
)
from wmtui.tui.analyses.modelling.support import has_capacities, has_subjects
from wmtui.tui.running.declaration import Analysis, View

_POSTERIOR = """\
Each subject is taken to have two true capacities, one behind K_SD and one behind K_Pm, measured \
with noise. The plots show what the data say of them in the population: how they correlate, their \
means, and how much they vary between subjects.

Under a slots model they are one capacity, so the correlation would be near 1 and the means alike. \
The HDI is the shortest interval that holds 95% of the posterior.

The paper's model sees only each subject's summaries. The line is the correlation estimated from \
the trials themselves, with lapses and response noise, which recovers a true correlation better."""

_TRACES = """\
Four chains start far apart and explore the same posterior. Their lines should overlap, with no \
drift and no chain off by itself. A sample of the draws is shown.

R-hat compares the chains, and must be under 1.01. The effective sample size (ESS) is how many \
independent draws they are worth. Sampling goes on until every parameter passes or the cap in the \
settings is reached. Parameters that fail come first."""

_SHRINKAGE = """\
Each point is a subject: their own estimate across, and the model's estimate up. The model pulls \
an uncertain estimate towards what the group and the subject's other capacity suggest. The flatter \
the cloud beside the dashed line, the more of that estimate's spread it puts down to noise.

An own K_SD cannot leave the range of the set sizes, but the model's can. Click a point to go to \
that subject."""

ANALYSIS = Analysis[HierarchicalSettings, Posterior](
    name="hierarchical",
    title=TITLE,
    kind="circular",
    settings=HierarchicalSettings,
    run=lambda dataset, settings, runner: estimate_correlations(dataset.circular, settings, runner),
    report=hierarchical_report,
    views=(
        View("People", "Posterior", _POSTERIOR, posterior_page),
        View("People", "Traces", _TRACES, traces_page),
        View("People", "Shrinkage", _SHRINKAGE, shrinkage_page),
    ),
    applies=lambda data: has_capacities(data) and has_subjects(data, FEWEST_SUBJECTS),
)

"""The registry of analyses, in the order of the help and the explorer's views.

It holds all that `wmtui --help` needs, so that help loads no numerics.
"""

import importlib
from typing import Any

from wmtui.tui.running.declaration import Analysis

SUMMARIES = {
    "check": "List problems in the data, with model-free summaries.",
    "capacity": "Estimate capacity in two ways, and test whether the estimates agree.",
    "montecarlo": "Simulate the capacity test under a true slots or hybrid model.",
    "reliability": "Check that estimates tell subjects apart, by split halves.",
    "hierarchical": "Model the two capacities hierarchically. For bmm's models, see multilevel.",
    "fit": "Fit a response model to every subject.",
    "compare": "Rank the response models by AIC, BIC or cross-validation.",
    "contrast": "Test parameters or measures across conditions and groups.",
    "multilevel": "Fit a model to all subjects at once, with factors and covariates.",
    "biases": "Test serial dependence, attraction to other items, and cardinal bias.",
    "power": "Find the subjects and trials that an effect or a correlation needs.",
    "recover": "Check that a design recovers parameters and models.",
    "simulate": "Simulate trials from a model, as a tidy file.",
    "contexts": "Cluster studied locations online, and compare recall and prediction with "
    "behaviour.",
    "sweep": "Fit the context model to recall over a grid of α, ρ and σ, with held-out subjects.",
    "budget": "Fit the context model with 1 to 1,000 particles.",
    "learning": "Learn ρ, α and the clusters' scale trial by trial.",
    "report": "Write the whole analysis as one document.",
}


def analysis_named(name: str) -> Analysis[Any, Any]:
    """The analysis `name` is `ANALYSIS` in `name/analysis.py`."""
    analysis: Analysis[Any, Any] = importlib.import_module(f"{__name__}.{name}.analysis").ANALYSIS
    return analysis

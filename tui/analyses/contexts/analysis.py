"""Clustering, recall and prediction by Kleinschmidt and Hemmer's particle filter."""

from collections.abc import Callable

from wmtui.datasets.dataset import Dataset
from wmtui.engine.contexts.analysis import ContextResult, SubjectFit, analyse
from wmtui.engine.contexts.settings import ContextSettings
from wmtui.engine.contexts.streams import has_probes, has_responses
from wmtui.engine.trials import Subject
from wmtui.engine.work import Runner, Work
from wmtui.tui.analyses.contexts import accounts, clusters, model, prediction, recall
from wmtui.tui.analyses.contexts.report import TITLE, contexts_report
from wmtui.tui.document.report import Section
from wmtui.tui.running.declaration import Analysis, Outcome, View

Contexts = Outcome[ContextSettings, ContextResult]


def _run(dataset: Dataset, settings: ContextSettings, runner: Runner) -> Work[ContextResult]:
    shown = None if settings.show is None else dataset.find(settings.show)
    return analyse(dataset.locations, settings, runner, shown)


def _of_subject(page: Callable[[SubjectFit], Section]) -> Callable[[Contexts, Subject], Section]:
    def subject_page(outcome: Contexts, subject: Subject) -> Section:
        if fit := outcome.result.fits.get(subject):
            return page(fit)
        return Section("", [f"The filter has not reached subject {subject.subject} yet."])

    return subject_page


def _recall(outcome: Contexts, _: Subject) -> Section:
    caveats = model.caveats(outcome.data.locations, outcome.settings)
    return recall.recall_page(outcome.result, caveats)


def _accounts(outcome: Contexts, _: Subject) -> Section:
    caveats = model.caveats(outcome.data.locations, outcome.settings)
    return accounts.accounts_section(outcome.result, caveats, brief=True)


VIEWS: list[View[ContextSettings, ContextResult]] = [
    View(
        "Contexts",
        "Live",
        "The dots arrive as the subject saw them, in the colour and glyph of their cluster in the "
        "most probable particle, which may revise the past. Ellipses show where each cluster "
        "expects its next dot. M is the model's recall of the current dot and S the subject's. A "
        "letter that the dot or the other letter would hide moves one cell further out, and "
        "the key gives the direction and size of their errors in arena radii.\n\n"
        "The strips show the latest trials, one a column: the inferred cluster and true block, "
        "the number of clusters, the chance that the dot left the last one's cluster, and the "
        "effective number of particles, with a mark where they were resampled.\n\n"
        "α is the eagerness to open a cluster, ρ the chance of staying in one, and σ the noise of "
        "memory. Shuffle the order to see the same dots without their history.\n\n"
        "Above the dials is the log-likelihood that this run of the filter adds, over all this "
        "subject's trials, to a radial bias and to the flexible account of bias and recency. "
        "Chance gives about 0.5, and 'away' marks recall that moves away from the clusters. "
        "Turning the dials to raise it fits this subject's noise too: Sweeps holds subjects out."
        "\n\n"
        "The default α and ρ, and the cluster prior used for robbins2014, were derived from "
        "robbins2014, so the fit to it is in-sample. For other data, the scale is learned.",
        widget="wmtui.tui.analyses.contexts.live:LiveView",
        per_subject=True,
    ),
    View(
        "Contexts",
        "Clusters",
        "The most probable clustering after the last trial of the first run, beside the blocks "
        "that the experimenter drew the dots from. The adjusted Rand index compares the two over "
        "all particles and runs: 0 is chance and 1 is the same partition.",
        page=_of_subject(clusters.clusters_page),
        per_subject=True,
    ),
    View(
        "Contexts",
        "Similarity",
        "For each pair of trials, the weight of the first run's particles that put them in one "
        "cluster. Squares on the diagonal are runs of trials in one context, and patches off it "
        "are returns to an earlier context. Neighbouring trials are averaged to fit the screen.",
        page=_of_subject(clusters.similarity_page),
        per_subject=True,
    ),
    View(
        "Recall",
        "Recall",
        "Does the model err in the direction in which people do? A cosine of 1 is the same "
        "direction and 0 is unrelated. The baselines pull each dot towards its true block "
        "(known), the middle of the arena (center) or the mean radius of all dots (radius).",
        page=_recall,
        applies=lambda dataset: has_responses(dataset.locations),
    ),
    View(
        "Recall",
        "Accounts",
        "Do clusters explain anything that simpler biases do not? Each account is a set of pulls "
        "on recall, weighted to fit each subject, and its gain is its log-likelihood less that of "
        "no pull. The verdict adds the filter's pull to a flexible account of radial bias and "
        "recency, and tests its weight across subjects. A weight of 1 is recall just as the "
        "filter has it, and 0 is no use of its clusters.",
        page=_accounts,
        applies=lambda dataset: has_responses(dataset.locations),
    ),
    View(
        "Recall",
        "Arrows",
        "Each stroke runs from a studied dot to where it was recalled: by the subject, by the "
        "particle filter, and by an observer who is told the true blocks. A bias towards the "
        "context shows as strokes that point at the blocks' centres.",
        page=_of_subject(recall.arrows_page),
        applies=lambda dataset: has_responses(dataset.locations),
        per_subject=True,
    ),
    View(
        "Prediction",
        "Prediction",
        "Asked where a dot will be some trials ahead, how far from the last dot do subjects and "
        "the model answer? The distance grows with the horizon if the context is expected to "
        "change. The correlation is of single probes, after removing each horizon's mean.",
        page=lambda outcome, _: prediction.prediction_section(outcome.result),
        applies=lambda dataset: has_probes(dataset.locations),
    ),
    View(
        "Prediction",
        "Probes",
        "One prediction probe at a time. The shading is the model's density for the probed dot, "
        "on a log scale that spans a factor of 1,000. S is where the subject expected it. The "
        "other arena has the dots studied until then.",
        widget="wmtui.tui.analyses.contexts.probes:ProbeView",
        applies=lambda dataset: has_probes(dataset.locations),
        per_subject=True,
    ),
    View(
        "Contexts",
        "Subjects",
        "Means over runs for each subject: the cosine with behaviour and its lead over each "
        "baseline, the clusters found, their adjusted Rand index (ARI) against the true blocks, "
        "and the log probability that the model gave the dots.",
        page=lambda outcome, _: clusters.subjects_page(outcome.result),
    ),
]

ANALYSIS = Analysis(
    "contexts",
    TITLE,
    "location",
    ContextSettings,
    _run,
    lambda outcome: contexts_report(outcome.result, outcome.data.locations, outcome.settings),
    VIEWS,
)

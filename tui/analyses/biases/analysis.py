"""`biases`: how errors depend on earlier trials, other angles and the target itself."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.non_targets import has_non_targets
from wmtui.engine.inference.biases.analysis import Biases, Topic, find_biases
from wmtui.engine.inference.biases.angles import column_period, has_history, has_targets
from wmtui.engine.inference.biases.settings import (
    BUILT_IN,
    HISTORY,
    NON_TARGET,
    TARGET,
    AngleSettings,
    BiasSettings,
)
from wmtui.engine.trials import CircularTrials
from wmtui.engine.work import Runner, Work
from wmtui.tui.analyses.biases.in_models import require_signs
from wmtui.tui.analyses.biases.report import TITLE, biases_report, page
from wmtui.tui.running.declaration import Analysis, View

_READING = (
    "\n\nThe group's curve comes first, and then this subject's. Bands are 95% intervals, over "
    "subjects and over trials, and the dashed curve is the fit. The permutation p is about these "
    "trials. The test of the subjects' folded errors is about the population. Press s to split by "
    "a condition."
)


def run(dataset: Dataset, settings: BiasSettings, runner: Runner) -> Work[Biases]:
    require_signs(dataset)
    return find_biases(dataset.circular, settings, runner)


def _view(
    title: str,
    help: str,
    shows: Callable[[Topic], bool],
    offered: Callable[[CircularTrials], Sequence[str]],
) -> View[BiasSettings, Biases]:
    """`offered` gives the values of `against` that the data support and this view shows."""
    return View(
        "Biases",
        title,
        help + _READING,
        page=lambda outcome, subject: page(outcome, subject, shows, offered),
        applies=lambda dataset: dataset.signed and bool(offered(dataset.circular)),
    )


def _columns_of_angles(trials: CircularTrials) -> list[str]:
    """Those that span one cycle of the stimulus."""
    names = []
    for name in trials.numeric if has_targets(trials) else ():
        with suppress(InputError):
            column_period(trials, name, AngleSettings())
            names.append(name)
    return names


ANALYSIS = Analysis[BiasSettings, Biases](
    name="biases",
    title=TITLE,
    kind="circular",
    settings=BiasSettings,
    run=run,
    report=biases_report,
    views=[
        _view(
            "History",
            "Serial dependence: the mean error against the distance Δ from the target to the "
            "previous one. Errors with the sign of Δ are attraction. Each subject's "
            "stimulus-specific bias is removed first, since it can pass for history. The settings "
            "offer previous-response, and other lags.",
            lambda topic: topic.against in HISTORY,
            lambda trials: HISTORY if has_history(trials) else (),
        ),
        _view(
            "Stimulus",
            "The mean error at each target, and then the absolute error that is left once that "
            "bias is removed. A curve that rises through zero marks a value that repels responses, "
            "such as a cardinal orientation. One that falls through zero marks a value that "
            "attracts them, such as the centre of a colour category.",
            lambda topic: topic.against == TARGET,
            lambda trials: [TARGET] if has_targets(trials) else [],
        ),
        _view(
            "Neighbour",
            "The mean error against the distance Δ to the non-target that is nearest in value. "
            "Errors with the sign of Δ are attraction. Each trial is weighted by its probability "
            "of being about the target, so that swaps do not count.",
            lambda topic: topic.against == NON_TARGET,
            lambda trials: [NON_TARGET] if has_non_targets(trials) else [],
        ),
        _view(
            "Other angle",
            "The mean error against the distance Δ to an angle in the file, such as a "
            "distractor's. Errors with the sign of Δ are attraction.",
            lambda topic: topic.against not in BUILT_IN,
            _columns_of_angles,
        ),
    ],
)

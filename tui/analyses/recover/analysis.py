"""`recover`: parameter recovery and model confusion on a design."""

from collections.abc import Sequence
from dataclasses import dataclass

from wmtui.datasets.dataset import Dataset
from wmtui.datasets.options import MAX_SET_SIZE
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.flags import LEAST_TRIALS
from wmtui.engine.inference.recovery import CRITERIA, Recovery, RecoveryPlan, recover
from wmtui.engine.models.registry import NAMES
from wmtui.engine.settings import setting
from wmtui.engine.simulation.schedules import (
    MOST_TRIALS,
    SET_SIZES,
    TRIALS,
    Schedule,
    Template,
    shared_period,
    templates_of,
)
from wmtui.engine.simulation.stated import parse
from wmtui.engine.work import Runner, Work
from wmtui.tui.analyses.modelling.choices import ModelSettings
from wmtui.tui.analyses.modelling.phrases import FULL_CIRCLE
from wmtui.tui.analyses.modelling.planning import (
    distinct_set_sizes,
    refuse_unused,
    usable_choice,
    with_note,
)
from wmtui.tui.analyses.recover.report import confusion_page, parameter_page, recovery_report
from wmtui.tui.document.report import Report
from wmtui.tui.running.declaration import Analysis, Outcome, View

_ACROSS_SET_SIZES = ("mixture", "slots", "slots-averaging", "variable-precision")
_AT_ONE_SET_SIZE = ("mixture", "sdm", "tcc")
# With fewer subjects, their fits are too few values to correlate with anything.
_FEWEST_FOR_FITS = 8


@dataclass(frozen=True, kw_only=True)
class RecoverSettings(ModelSettings):
    models: tuple[str, ...] = setting(
        (),
        "A model to simulate and fit. By default a few that suit the design.",
        choices=NAMES,
        option="--model",
    )
    repetitions: int = setting(100, "Subjects to simulate from each model.", low=3, high=100_000)
    trials: int | None = setting(
        None, f"Trials a set size (those of DATA, or {TRIALS}).", low=LEAST_TRIALS, high=MOST_TRIALS
    )
    set_sizes: tuple[int, ...] = setting(
        (), "Set sizes (1,2,4,6). They set DATA aside.", low=1, high=MAX_SET_SIZE
    )
    values: str = setting(
        "auto",
        f"The true values. auto takes DATA's fits if it has {_FEWEST_FOR_FITS} subjects.",
        choices=("auto", "fitted", "plausible"),
    )
    ranges: tuple[str, ...] = setting(
        (), "Draw a parameter between two values, as in capacity=2,5.", option="--range"
    )
    criterion: str = setting("aic", "The criterion that the sentences go by.", choices=CRITERIA)
    by: tuple[str, ...] = setting(
        (), "With DATA: fit each level of this condition separately.", is_column=True
    )
    stimulus_period: int = setting(
        360, "Without DATA: 180 simulates orientations.", choices=(360, 180)
    )


def run_without_data(settings: RecoverSettings, runner: Runner) -> Work[Recovery]:
    refuse_unused(settings, ["by"], "needs the design of DATA. Drop it, or --set-sizes.")
    if settings.values == "fitted":
        raise InputError("--values fitted needs the subjects of DATA. Drop it, or --set-sizes.")
    schedule = Schedule.even(
        distinct_set_sizes(settings.set_sizes or SET_SIZES), settings.trials or TRIALS
    )
    return _recover([Template(schedule)], settings, settings.stimulus_period, None, runner)


def run(dataset: Dataset, settings: RecoverSettings, runner: Runner) -> Work[Recovery]:
    if settings.set_sizes:
        return run_without_data(settings, runner)
    refuse_unused(settings, ["stimulus_period"], "belongs to a stated design. Add --set-sizes.")
    trials = dataset.circular
    enough = len(trials.subjects) >= _FEWEST_FOR_FITS
    fitted = enough if settings.values == "auto" else settings.values == "fitted"
    templates = templates_of(trials, settings.by, settings.repetitions, fitted, settings.trials)
    return _recover(templates, settings, shared_period(trials), dataset, runner)


def _recover(
    templates: Sequence[Template],
    settings: RecoverSettings,
    period: int,
    dataset: Dataset | None,
    runner: Runner,
) -> Work[Recovery]:
    names = settings.models or _suited(templates, dataset is not None)
    choices = tuple(usable_choice(name, settings, dataset) for name in NAMES if name in names)
    quantities = {
        name: each for choice in choices for name, each in choice.model.quantities.items()
    }
    ranges = parse(settings.ranges, quantities, "--range", count=2)
    for choice in choices:
        for name in ranges.keys() & choice.model.quantities:
            for end in ranges[name]:
                choice.model.values_of({name: end}, period)
    ranges = {name: sorted(ends) for name, ends in ranges.items()}
    return recover(
        templates,
        RecoveryPlan(choices, settings.repetitions, period, settings.seed, ranges),
        runner,
    )


def _suited(templates: Sequence[Template], observed: bool) -> list[str]:
    schedules = [template.schedule for template in templates]
    several = all(len(schedule.set_sizes) > 1 for schedule in schedules)
    swaps = observed and all(schedule.allows_swaps.any() for schedule in schedules)
    return [*(_ACROSS_SET_SIZES if several else _AT_ONE_SET_SIZE), *["swap"] * swaps]


def report(outcome: Outcome[RecoverSettings, Recovery]) -> Report:
    note = None
    if outcome.dataset and outcome.settings.set_sizes:
        note = f"The set sizes are stated, so {outcome.dataset.name} plays no part."
    elif outcome.dataset and len(set(outcome.dataset.circular.periods.values())) > 1:
        note = FULL_CIRCLE
    return with_note(recovery_report(outcome.result, outcome.settings.criterion), note)


ANALYSIS = Analysis(
    name="recover",
    title="Recovery",
    kind="circular",
    settings=RecoverSettings,
    run=run,
    run_without_data=run_without_data,
    report=report,
    distributed=True,
    views=[
        View(
            "Plan",
            "Recovery",
            "Can this design measure the parameters? Subjects with known values are simulated on "
            "your own trials and refitted. Dots on the diagonal mean good recovery; a cloud means "
            "that one subject's estimate says little, and a flat run means a limit of the design, "
            "such as a capacity above the largest set size. Press s to try other models, trial "
            "counts or set sizes.",
            page=lambda outcome, _: parameter_page(outcome.result),
        ),
        View(
            "Plan",
            "Confusion",
            "Can this design tell the models apart? Each row is a true model, and its cells are "
            "the shares of its simulated subjects that each model fitted best. A large value off "
            "the diagonal means that a win for that column's model is weak evidence against that "
            "row's.",
            page=lambda outcome, _: confusion_page(outcome.result, outcome.settings.criterion),
        ),
    ],
)

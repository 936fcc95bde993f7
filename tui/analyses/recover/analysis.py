"""`recover`: parameter recovery and model confusion on a design."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wmtui.datasets.dataset import Dataset
from wmtui.datasets.options import MAX_SET_SIZE
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.flags import LEAST_TRIALS
from wmtui.engine.inference.recovery import (
    CRITERIA,
    FEWEST_FOR_FITS,
    Recovery,
    RecoveryPlan,
    Template,
    observed_templates,
    recover,
    usual_models,
    usual_models_for,
)
from wmtui.engine.models.registry import ALL_NAMES, ModelChoice
from wmtui.engine.settings import setting
from wmtui.engine.simulation.subjects import MOST_TRIALS, SET_SIZES, TRIALS, stated_design
from wmtui.engine.trials import ChangeTrials
from wmtui.engine.work import Runner, Work
from wmtui.tui.analyses.modelling.choices import (
    SimulationSettings,
    names_for,
    stated_choice,
    usable_choice,
)
from wmtui.tui.analyses.modelling.planning import (
    distinct_set_sizes,
    refuse_unused,
    with_data_note,
)
from wmtui.tui.analyses.modelling.stated import parse
from wmtui.tui.analyses.recover.report import confusion_page, parameter_page, recovery_report
from wmtui.tui.document.report import Report
from wmtui.tui.running.declaration import MODELLED, Analysis, Outcome, View


@dataclass(frozen=True, kw_only=True)
class RecoverSettings(SimulationSettings):
    models: tuple[str, ...] = setting(
        (),
        "A model to simulate and fit. By default a few that suit the design.",
        choices=ALL_NAMES,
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
        f"The true values. auto takes DATA's fits if it has {FEWEST_FOR_FITS} subjects.",
        choices=("auto", "fitted", "plausible"),
    )
    ranges: tuple[str, ...] = setting(
        (), "Draw a parameter between two values, as in capacity=2,5.", option="--range"
    )
    criterion: str = setting("aic", "The criterion that the sentences go by.", choices=CRITERIA)
    by: tuple[str, ...] = setting(
        (), "With DATA: fit each level of this condition separately.", columns="conditions"
    )
    stimulus_period: int = setting(
        360, "Without DATA: 180 simulates orientations.", choices=(360, 180)
    )


def run_without_data(settings: RecoverSettings, runner: Runner) -> Work[Recovery]:
    refuse_unused(settings, ["by"], "needs the design of DATA. Drop it, or --set-sizes.")
    if settings.values == "fitted":
        raise InputError("--values fitted needs the subjects of DATA. Drop it, or --set-sizes.")
    sizes = distinct_set_sizes(settings.set_sizes or SET_SIZES)
    design = stated_design(sizes, settings.trials or TRIALS)
    names = settings.models or usual_models(len(sizes) > 1)
    choices = [stated_choice(name, settings, sizes) for name in ALL_NAMES if name in names]
    if len({choice.task is None for choice in choices}) > 1:
        raise InputError("These models describe different kinds of response. Name those of one.")
    plan = _plan(choices, settings, settings.stimulus_period)
    return recover([Template(design)], plan, runner)


def run(dataset: Dataset, settings: RecoverSettings, runner: Runner) -> Work[Recovery]:
    trials = dataset.modelled
    if isinstance(trials, ChangeTrials):
        settings = replace(settings, models=settings.models or names_for(dataset))
    if settings.set_sizes:
        return run_without_data(settings, runner)
    refuse_unused(
        settings,
        ["stimulus_period", "stimulus_display"],
        "belongs to a stated design. Add --set-sizes.",
    )
    names = settings.models or usual_models_for(trials, settings.by)
    choices = [
        usable_choice(name, settings, dataset, settings.by) for name in ALL_NAMES if name in names
    ]
    plan = _plan(choices, settings, trials.common_period)
    from_fits = None if settings.values == "auto" else settings.values == "fitted"
    templates = observed_templates(trials, settings.by, plan, from_fits, settings.trials)
    return recover(templates, plan, runner)


def _plan(choices: Sequence[ModelChoice], settings: RecoverSettings, period: int) -> RecoveryPlan:
    known = dict.fromkeys(name for choice in choices for name in choice.model.quantities)
    ranges = {
        name: sorted(ends) for name, ends in parse(settings.ranges, known, "--range", 2).items()
    }
    return RecoveryPlan(tuple(choices), settings.repetitions, period, settings.seed, ranges)


def report(outcome: Outcome[RecoverSettings, Recovery]) -> Report:
    written = recovery_report(outcome.result, outcome.settings.criterion)
    set_aside = "The set sizes are" if outcome.settings.set_sizes else ""
    return with_data_note(written, outcome.dataset, set_aside)


ANALYSIS = Analysis(
    name="recover",
    title="Recovery",
    kind=MODELLED,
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

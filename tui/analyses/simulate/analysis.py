"""`simulate`: trials from a model, as a tidy file."""

from dataclasses import dataclass

from wmtui.datasets.dataset import Dataset
from wmtui.datasets.options import MAX_SET_SIZE
from wmtui.engine.models.registry import ALL_NAMES
from wmtui.engine.settings import setting
from wmtui.engine.simulation.experiments import (
    Experiment,
    Simulation,
    simulate_experiment,
    simulate_fits,
)
from wmtui.engine.simulation.subjects import MOST_TRIALS, SET_SIZES, TRIALS
from wmtui.engine.work import Runner, Work
from wmtui.tui.analyses.modelling.choices import (
    SimulationSettings,
    model_setting,
    stated_choice,
    usable_choice,
)
from wmtui.tui.analyses.modelling.planning import (
    refuse_unused,
    stated_population,
    with_data_note,
    with_usual_model,
)
from wmtui.tui.analyses.modelling.stated import parse_single
from wmtui.tui.analyses.simulate.report import simulation_page, simulation_report
from wmtui.tui.document.report import Report
from wmtui.tui.running.declaration import MODELLED, Analysis, Outcome, View

_SUBJECTS = 12
_OF_A_STATED_DESIGN = ("spreads", "effects", "independent", "stimulus_period", "stimulus_display")


@dataclass(frozen=True, kw_only=True)
class SimulateSettings(SimulationSettings):
    model: str = model_setting("The true model.", ALL_NAMES)
    parameters: tuple[str, ...] = setting(
        (),
        "A true value, as in sd=15, or one a set size, as in p_target=0.9,0.6.",
        option="--parameter",
    )
    subjects: int | None = setting(
        None, f"Subjects ({_SUBJECTS}). This or the next two set DATA aside.", low=1, high=100_000
    )
    set_sizes: tuple[int, ...] = setting((), "Set sizes (1,2,4,6).", low=1, high=MAX_SET_SIZE)
    trials: int | None = setting(
        None, f"Trials a set size and condition ({TRIALS}).", low=1, high=MOST_TRIALS
    )
    spreads: tuple[str, ...] = setting(
        (), "A parameter's SD across subjects, as in sd=3.", option="--spread"
    )
    effects: tuple[str, ...] = setting(
        (), "Add a second condition with this change, as in sd=2.", option="--effect"
    )
    independent: bool = setting(False, "Give the second condition to other subjects.")
    stimulus_period: int = setting(360, "180 simulates orientations.", choices=(360, 180))
    by: tuple[str, ...] = setting(
        (), "With DATA: fit each level of this condition separately.", columns="conditions"
    )

    @property
    def states_design(self) -> bool:
        return bool(self.subjects or self.set_sizes or self.trials)


def run_without_data(settings: SimulateSettings, runner: Runner) -> Work[Simulation]:
    refuse_unused(settings, ["by"], "needs the design of DATA. Drop it, or the stated design.")
    if not settings.effects:
        refuse_unused(settings, ["independent"], "needs a second condition. Add --effect.")
    sizes, period = settings.set_sizes or SET_SIZES, settings.stimulus_period
    choice = stated_choice(settings.model, settings, sizes)
    experiment = Experiment(
        stated_population(choice, sizes, period, settings.parameters, settings.spreads),
        settings.subjects or _SUBJECTS,
        settings.trials or TRIALS,
        parse_single(settings.effects, choice.model.quantities, "--effect"),
        not settings.independent,
    )
    return simulate_experiment(experiment, settings.seed)


def run(dataset: Dataset, settings: SimulateSettings, runner: Runner) -> Work[Simulation]:
    if settings.states_design:
        return run_without_data(with_usual_model(settings, dataset), runner)
    refuse_unused(settings, _OF_A_STATED_DESIGN, "belongs to a stated design. Add --subjects.")
    choice = usable_choice(settings.model, settings, dataset, settings.by)
    stated = parse_single(settings.parameters, choice.model.quantities, "--parameter")
    return simulate_fits(dataset.modelled, choice, settings.by, stated, settings.seed, runner)


def report(outcome: Outcome[SimulateSettings, Simulation]) -> Report:
    set_aside = "The design is" if outcome.settings.states_design else ""
    return with_data_note(simulation_report(outcome.result), outcome.dataset, set_aside)


ANALYSIS = Analysis(
    name="simulate",
    title="Simulation",
    kind=MODELLED,
    settings=SimulateSettings,
    run=run,
    run_without_data=run_without_data,
    report=report,
    cached=False,
    views=[
        View(
            "Plan",
            "Simulate",
            "What this subject's responses would look like if the model were true: new responses "
            "to the same trials, from the model's fit. Press s to choose the model, fix a "
            "parameter, or state a design of your own. Exported as CSV, the trials are a tidy "
            "file that every command reads, so an analysis can be rehearsed before there are data.",
            page=lambda outcome, subject: simulation_page(outcome.result, subject),
        )
    ],
)

"""`power`: the subjects and trials that an effect needs."""

from dataclasses import dataclass, replace
from typing import Any

from wmtui.datasets.dataset import Dataset
from wmtui.datasets.options import MAX_SET_SIZE
from wmtui.engine.capacity.likelihood.power import capacity_power
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.flags import LEAST_TRIALS
from wmtui.engine.inference.effects import StatedEffect
from wmtui.engine.inference.factors import Factorial
from wmtui.engine.inference.pairing import PAIRINGS
from wmtui.engine.inference.pilot import fit_pilot, pilot_design
from wmtui.engine.inference.plan import Outside, PowerPlan
from wmtui.engine.inference.power import (
    PowerCurve,
    power_from_pilot,
    power_from_stated,
    usual_set_sizes,
)
from wmtui.engine.models.registry import CAPACITY_NAMES, CHANGE_NAMES, NAMES, ModelChoice
from wmtui.engine.settings import setting
from wmtui.engine.simulation.subjects import MOST_TRIALS
from wmtui.engine.summaries import measures_for
from wmtui.engine.trials import Subject
from wmtui.engine.work import Progress, Runner, Work, nested
from wmtui.tui.analyses.modelling.choices import (
    AUTO,
    SimulationSettings,
    choice_of,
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
from wmtui.tui.analyses.power.capacity import capacity_report, capacity_section
from wmtui.tui.analyses.power.report import power_report, power_section
from wmtui.tui.document.report import Report, Section
from wmtui.tui.running.declaration import MODELLED, Analysis, Outcome, View

_MOST_TRIAL_COUNTS = 8


@dataclass(frozen=True, kw_only=True)
class PowerSettings(SimulationSettings):
    test: str = setting(
        "effect",
        "What to plan for. capacity is the test of slots, against --model (variable-precision).",
        choices=("effect", "capacity"),
    )
    effect: str | None = setting(
        None, "The change to detect, as in sd=2. A name alone takes the pilot's."
    )
    interaction: bool = setting(
        False, "Plan a 2 × 2 interaction, with --effect as the difference of differences."
    )
    correlation: float | None = setting(
        None,
        "Plan for this true r between an outside variable and the parameter or measure that "
        "--effect names.",
        low=-1,
        high=1,
    )
    outside_reliability: float = setting(
        1.0, "For a correlation: the outside variable's reliability.", low=0.01, high=1
    )
    effect_spread: float | None = setting(
        None, "Its SD across subjects (the pilot's, or half its size).", low=0, high=1e6
    )
    subjects: tuple[int, ...] = setting(
        (10, 20, 30, 40), "Sample sizes, a group if there are several.", low=2, high=2_000
    )
    trials: tuple[int, ...] = setting(
        (50, 100, 200), "Trials a set size and condition.", low=LEAST_TRIALS, high=MOST_TRIALS
    )
    set_sizes: tuple[int, ...] = setting(
        (),
        "Set sizes (the pilot's; else 4, or 1,2,4,6 if the model spans them).",
        low=1,
        high=MAX_SET_SIZE,
    )
    pairing: str = setting(
        "auto",
        "Of the planned study. auto follows the pilot, or pairs. mixed is for an interaction.",
        choices=(*PAIRINGS, "mixed"),
    )
    model: str = model_setting(
        "The model that is simulated and fitted.", (*NAMES, *CHANGE_NAMES, *CAPACITY_NAMES)
    )
    parameters: tuple[str, ...] = setting(
        (), "A true value, as in sd=15. It sets DATA aside.", option="--parameter"
    )
    spreads: tuple[str, ...] = setting(
        (), "A stated parameter's SD across subjects, as in sd=3.", option="--spread"
    )
    stimulus_period: int = setting(
        360, "With stated values: 180 for orientations.", choices=(360, 180)
    )
    across: tuple[str, ...] = setting(
        (),
        "The pilot's condition, or two for an interaction. By default, likely ones.",
        columns="factors",
    )
    levels: tuple[str, ...] = setting(
        (), "The pilot's two levels, the baseline first.", option="--level"
    )
    alpha: float = setting(0.05, "The test's significance level.", low=0.0001, high=0.5)
    goal: float = setting(0.8, "The power to aim for.", low=0.5, high=0.99)
    repetitions: int = setting(500, "Experiments to simulate.", low=10, high=100_000)


def run_without_data(settings: PowerSettings, runner: Runner) -> Work[PowerCurve]:
    settings = _completed(settings)
    refuse_unused(settings, ["across", "levels"], "needs a pilot. Name DATA, without --parameter.")
    sizes = settings.set_sizes or usual_set_sizes(choice_of(settings.model, settings, None).model)
    choice = stated_choice(settings.model, settings, sizes)
    population = stated_population(
        choice, sizes, settings.stimulus_period, settings.parameters, settings.spreads
    )
    if settings.test == "capacity":
        return capacity_power(population, _plan(settings, None), 0, runner)
    effect = _effect(settings, choice)
    return power_from_stated(population, effect, _plan(settings, None), runner)


def run(dataset: Dataset, settings: PowerSettings, runner: Runner) -> Work[PowerCurve]:
    settings = _completed(settings)
    if settings.parameters:
        yield from run_without_data(with_usual_model(settings, dataset), runner)
        return
    yield Progress(0.0, "Finding the design")
    refuse_unused(
        settings,
        ["spreads", "stimulus_period", "stimulus_display"],
        "belongs to stated values. Add --parameter.",
    )
    if settings.test == "capacity":
        choice = usable_choice(settings.model, settings, dataset)
        if settings.model == "two-capacities":
            raise InputError(
                "A pilot's two capacities differ by noise too, which would overstate the power. "
                "State them instead, as in --parameter k_guess=3 --parameter k_plateau=5."
            )
        no_effect = StatedEffect(None, 0.0, 0.0)
        fitting = fit_pilot(dataset.modelled, None, choice, no_effect, settings.set_sizes, runner)
        population = (yield from nested(fitting, 0, 0)).population
        yield from capacity_power(population, _plan(settings, None), len(population.values), runner)
        return
    design, trials = pilot_design(
        dataset.modelled, settings.across, settings.levels, _factors(settings)
    )
    choice = usable_choice(settings.model, settings, dataset, design.names if design else ())
    effect = _effect(settings, choice)
    fitting = fit_pilot(trials, design, choice, effect, settings.set_sizes, runner)
    yield from power_from_pilot(fitting, effect, _plan(settings, design), runner)


def _completed(settings: PowerSettings) -> PowerSettings:
    if settings.test != "capacity":
        return settings
    of_effects = [
        "effect",
        "interaction",
        "correlation",
        "effect_spread",
        "pairing",
        "across",
        "levels",
    ]
    refuse_unused(settings, of_effects, "has no part in the test of capacity. Drop one of the two.")
    if settings.model in CHANGE_NAMES:
        raise InputError("The test of capacity is for errors on a circle. Choose another --model.")
    return replace(settings, model="variable-precision") if settings.model == AUTO else settings


def _factors(settings: PowerSettings) -> int:
    """The number that the planned study has."""
    if settings.correlation is not None:
        unused = ["interaction", "pairing", "effect_spread", "across", "levels"]
        refuse_unused(settings, unused, "has no part in a correlation. Drop one of the two.")
        return 0
    refuse_unused(settings, ["outside_reliability"], "needs --correlation.")
    if settings.interaction or len(settings.across) > 1:
        return 2
    if settings.pairing == "mixed":
        raise InputError("--pairing mixed needs two factors. Add --interaction.")
    return 1


def _effect(settings: PowerSettings, choice: ModelChoice) -> StatedEffect:
    model, text = choice.model, (settings.effect or "").strip()
    if settings.correlation is not None:
        if "=" in text:
            raise InputError("With --correlation, --effect takes a name alone, as in sd.")
        return StatedEffect(text or None, 0.0, 0.0)
    if (name := text.partition("=")[0].strip()) in measures_for(
        choice
    ).quantities and name not in model.quantities:
        raise InputError(
            f"{name} follows from all the parameters, so state the effect on one of them: "
            f"{', '.join(model.quantities)}. A correlation can take {name}."
        )
    if "=" not in text:
        return StatedEffect(text or None, None, settings.effect_spread)
    effects = parse_single([text], model.quantities, "--effect")
    if len(effects) > 1:
        raise InputError("--effect takes one parameter. Run power once for each.")
    return StatedEffect(*effects.popitem(), settings.effect_spread)


def _plan(settings: PowerSettings, pilot: Factorial | None) -> PowerPlan:
    subjects, trials = (tuple(sorted(set(each))) for each in (settings.subjects, settings.trials))
    if not 0 < len(subjects) <= 100 or not 0 < len(trials) <= _MOST_TRIAL_COUNTS:
        raise InputError(
            f"--subjects takes 1 to 100 numbers, and --trials 1 to {_MOST_TRIAL_COUNTS}."
        )
    factors, outside = _factors(settings), None
    usual = factors - len(pilot.between) if pilot else factors
    within = {"auto": usual, "paired": factors, "mixed": 1, "independent": 0}[settings.pairing]
    if not within:
        refuse_unused(settings, ["effect_spread"], "is for paired designs. Add --pairing paired.")
    if settings.correlation is not None:
        outside = Outside(settings.correlation, settings.outside_reliability)
    simulation = settings.alpha, settings.repetitions, settings.seed
    return PowerPlan(subjects, trials, within, factors - within, outside, *simulation)


def report(outcome: Outcome[PowerSettings, Any]) -> Report:
    unused = outcome.dataset if outcome.settings.parameters else None
    write = capacity_report if outcome.settings.test == "capacity" else power_report
    return with_data_note(write(outcome.result, outcome.settings.goal), unused, "The values are")


def _page(outcome: Outcome[PowerSettings, Any], _: Subject) -> Section:
    write = capacity_section if outcome.settings.test == "capacity" else power_section
    return write(outcome.result, outcome.settings.goal)


ANALYSIS = Analysis(
    name="power",
    title="Power",
    kind=MODELLED,
    settings=PowerSettings,
    run=run,
    run_without_data=run_without_data,
    report=report,
    distributed=True,
    views=[
        View(
            "Plan",
            "Power",
            "How many subjects and trials does the next study need? Whole experiments are "
            "simulated with people like those in these data, fitted, and tested as Contrast would "
            "test them. Each curve is the share that came out significant, for one number of "
            "trials a set size and condition; it settles as experiments add up. The effect is "
            "these data's if they have two conditions, and otherwise an example. Press s to state "
            "the smallest effect that matters to you, as in sd=2, or to plan an interaction or a "
            "correlation. Noise from few trials weakens a correlation, so there the curves lie far "
            "apart. Set the test to capacity to plan a study that could reject slots.",
            page=_page,
        )
    ],
)

"""`power`: the subjects and trials that an effect needs."""

from contextlib import suppress
from dataclasses import dataclass

from wmtui.datasets.dataset import Dataset
from wmtui.datasets.options import MAX_SET_SIZE
from wmtui.engine.errors import InputError
from wmtui.engine.fitting.flags import LEAST_TRIALS
from wmtui.engine.inference.conditions import levels_of, likely_conditions
from wmtui.engine.inference.factors import PAIRINGS, Factor, choose_factor
from wmtui.engine.inference.pilot import fit_pilot
from wmtui.engine.inference.power import Power, PowerPlan, power_from_pilot, simulate_power
from wmtui.engine.models.model import Model
from wmtui.engine.models.registry import NAMES
from wmtui.engine.settings import setting
from wmtui.engine.simulation.population import Population, Wish, change_of, with_usual_spread
from wmtui.engine.simulation.schedules import MOST_TRIALS, SET_SIZES
from wmtui.engine.simulation.stated import (
    parse,
    parse_single,
    parse_spreads,
    quantity_of,
    stated_values,
)
from wmtui.engine.trials import BLANK, CircularTrials
from wmtui.engine.work import Progress, Runner, Work
from wmtui.tui.analyses.modelling.choices import ModelSettings, choice_of
from wmtui.tui.analyses.modelling.planning import (
    distinct_set_sizes,
    refuse_unused,
    usable_choice,
    with_note,
)
from wmtui.tui.analyses.modelling.wording import leading_quantities
from wmtui.tui.analyses.power.report import power_report, power_section
from wmtui.tui.document.report import Report
from wmtui.tui.running.declaration import Analysis, Outcome, View

_ONE_SET_SIZE = (4,)
_MOST_TRIAL_COUNTS = 8


@dataclass(frozen=True, kw_only=True)
class PowerSettings(ModelSettings):
    effect: str | None = setting(
        None, "The change to detect, as in sd=2. A name alone takes the pilot's."
    )
    effect_spread: float | None = setting(
        None, "Its SD across subjects (the pilot's, or half its size).", low=0, high=1e6
    )
    subjects: tuple[int, ...] = setting(
        (10, 20, 30, 40), "Sample sizes, a group if there are two.", low=2, high=2_000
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
        "auto", "Of the planned study. auto follows the pilot, or pairs.", choices=PAIRINGS
    )
    model: str = setting("mixture", "The model that is simulated and fitted.", choices=NAMES)
    parameters: tuple[str, ...] = setting(
        (), "A true value, as in sd=15. It sets DATA aside.", option="--parameter"
    )
    spreads: tuple[str, ...] = setting(
        (), "A stated parameter's SD across subjects, as in sd=3.", option="--spread"
    )
    stimulus_period: int = setting(
        360, "With stated values: 180 for orientations.", choices=(360, 180)
    )
    across: str | None = setting(
        None, "The pilot's condition. By default one with two levels.", is_column=True
    )
    levels: tuple[str, ...] = setting(
        (), "The pilot's two levels, the baseline first.", option="--level"
    )
    alpha: float = setting(0.05, "The test's significance level.", low=0.0001, high=0.5)
    goal: float = setting(0.8, "The power to aim for.", low=0.5, high=0.99)
    repetitions: int = setting(500, "Experiments to simulate.", low=10, high=100_000)


def run_without_data(settings: PowerSettings, runner: Runner) -> Work[Power]:
    refuse_unused(settings, ["across", "levels"], "needs a pilot. Name DATA, without --parameter.")
    choice = choice_of(settings.model, settings, None)
    model, period = choice.model, settings.stimulus_period
    sizes = distinct_set_sizes(
        settings.set_sizes or (_ONE_SET_SIZE if model.scope == "cell" else SET_SIZES)
    )
    values = stated_values(
        model, parse(settings.parameters, model.quantities, "--parameter"), len(sizes), period
    )
    wish = _wish(settings, model)
    population = Population(
        choice, period, sizes, values[None], parse_spreads(settings.spreads, model)
    )
    population = with_usual_spread(population, wish.name)
    return simulate_power(population, change_of(wish, population), _plan(settings, True), runner)


def run(dataset: Dataset, settings: PowerSettings, runner: Runner) -> Work[Power]:
    if settings.parameters:
        yield from run_without_data(settings, runner)
        return
    yield Progress(0.0, "Finding the design")
    refuse_unused(
        settings, ["spreads", "stimulus_period"], "belongs to stated values. Add --parameter."
    )
    choice = usable_choice(settings.model, settings, dataset)
    factor, trials = _pilot_factor(dataset.circular, settings)
    wish = _wish(settings, choice.model)
    names = [wish.name]
    if factor and not settings.effect:
        names = [quantity.name for quantity in leading_quantities(choice.model)]
    fitting = fit_pilot(trials, factor, choice, names, settings.set_sizes, runner)
    plan = _plan(settings, not factor or factor.paired)
    yield from power_from_pilot(fitting, wish, plan, runner)


def _wish(settings: PowerSettings, model: Model) -> Wish:
    text = (settings.effect or ("sd" if "sd" in model.quantities else model.headline[0])).strip()
    if "=" not in text:
        return Wish(quantity_of(model, text).name, None, settings.effect_spread)
    effects = parse_single([text], model, "--effect")
    if len(effects) > 1:
        raise InputError("--effect takes one parameter. Run power once for each.")
    return Wish(*effects.popitem(), settings.effect_spread)


def _pilot_factor(
    trials: CircularTrials, settings: PowerSettings
) -> tuple[Factor | None, CircularTrials]:
    """A pilot need not have two conditions, unless the settings say that it has."""
    if settings.across or settings.levels:
        factor, chosen = choose_factor(trials, settings.across, settings.levels, "auto", BLANK)
        if len(factor.levels) > 2 or factor.name == "set_size":
            raise InputError(
                "power plans for two conditions or groups. Name a condition with --across, and "
                "two of its levels with --level."
            )
        return factor, chosen
    for name in likely_conditions(trials, BLANK):
        if len(levels_of(trials, name, BLANK)) == 2:
            with suppress(InputError):
                return choose_factor(trials, name, (), "auto", BLANK)
    return None, trials


def _plan(settings: PowerSettings, usually_paired: bool) -> PowerPlan:
    subjects, trials = (tuple(sorted(set(each))) for each in (settings.subjects, settings.trials))
    if not 0 < len(subjects) <= 100 or not 0 < len(trials) <= _MOST_TRIAL_COUNTS:
        raise InputError(
            f"--subjects takes 1 to 100 numbers, and --trials 1 to {_MOST_TRIAL_COUNTS}."
        )
    paired = usually_paired if settings.pairing == "auto" else settings.pairing == "paired"
    if not paired:
        refuse_unused(settings, ["effect_spread"], "is for paired designs. Add --pairing paired.")
    return PowerPlan(subjects, trials, paired, settings.alpha, settings.repetitions, settings.seed)


def report(outcome: Outcome[PowerSettings, Power]) -> Report:
    unused = outcome.dataset if outcome.settings.parameters else None
    note = f"The values are stated, so {unused.name} plays no part." if unused else None
    return with_note(power_report(outcome.result, outcome.settings.goal), note)


ANALYSIS = Analysis(
    name="power",
    title="Power",
    kind="circular",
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
            "the smallest effect that matters to you, as in sd=2.",
            page=lambda outcome, _: power_section(outcome.result, outcome.settings.goal),
        )
    ],
)

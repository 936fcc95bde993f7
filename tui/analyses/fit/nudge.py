"""A fit whose parameters the user moves by hand."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.worker import Worker

from wmtui.engine.fitting.distributions import Cell, fitted_cells
from wmtui.engine.fitting.nudging import Nudged
from wmtui.engine.fitting.table import Fits
from wmtui.engine.models.model import Model
from wmtui.engine.models.registry import ALL_NAMES, NAMES, get_model
from wmtui.tui.analyses.fit.nudge_figures import (
    likelihood_chart,
    likelihood_line,
    nudged_histograms,
)
from wmtui.tui.analyses.modelling import wording
from wmtui.tui.analyses.modelling.choices import AUTO
from wmtui.tui.document.report import Section
from wmtui.tui.document.wording import level_phrase
from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.lines import Lines, Row, Target
from wmtui.tui.widgets.page import Page
from wmtui.tui.widgets.view import Scene, SettingsChanged, ViewWidget

# With this many rows, every set size of a fit shows at once.
_ROOMY = 30


class Readout(Lines):
    """The parameters with their values, between a heading and the likelihood."""

    DEFAULT_CSS = "Readout { width: 1fr; height: 3; padding: 0 1; }"

    def __init__(self, owner: "Nudge") -> None:
        super().__init__()
        self._owner = owner

    def draw(self, width: int, height: int) -> list[Row]:
        owner, styles = self._owner, styles_of(self.app)
        if (nudged := owner.nudged) is None:
            return []
        model = nudged.problem.model
        estimates, knobs, x = model.estimates(nudged.values, owner.period), [], 0
        for index in nudged.movable:
            parameter, chosen = model.parameters[index], index == owner.parameter
            text = f"{parameter.name} {wording.amount(parameter, float(estimates[parameter.name]))}"
            knob = (
                self.piece(f"◂ {text} ▸", styles.selected) if chosen else self.piece(f"  {text}  ")
            )
            region = Region(x, 1, knob.cell_length, 1)
            self.targets.append(Target(region, partial(owner.choose, index)))
            knobs.append(knob)
            x += knob.cell_length
        heading = self.piece(owner.heading, styles.strong)
        return [[heading], knobs, [self.piece(likelihood_line(nudged, owner.period))]]


class Nudge(ViewWidget):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,plus", "nudge(1)", "nudge", key_display="←→"),
        Binding("left,minus", "nudge(-1)", "nudge down", show=False),
        Binding("shift+right", "nudge(5)", "five steps up", show=False),
        Binding("shift+left", "nudge(-5)", "five steps down", show=False),
        Binding("down", "parameter(1)", "parameter", key_display="↑↓"),
        Binding("up", "parameter(-1)", "previous parameter", show=False),
        Binding("n", "cell", "cell"),
        Binding("m", "model", "model"),
        Binding("f", "restore", "fit"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.nudged: Nudged | None = None
        self.parameter, self.period, self.heading = 0, 360, ""
        self._scene: Scene | None = None
        self._cells: list[tuple[Cell, int]] = []
        self._position = 0
        self._compiled: set[Model] = set()
        self._readout, self._page = Readout(self), Page()
        self._page.can_focus = False

    def compose(self) -> ComposeResult:
        yield self._readout
        yield self._page

    @property
    def _fits(self) -> Fits | None:
        outcome = self._scene.outcome if self._scene else None
        return outcome.result.fits if outcome else None

    def show(self, scene: Scene) -> None:
        before, self._scene = self._scene, scene
        same = before and vars(replace(before, outcome=scene.outcome)) == vars(scene)
        if same and self.nudged and scene.outcome:
            return  # other subjects' fits arriving must not undo the user's moves
        fits, self.period = self._fits, scene.dataset.circular.periods[scene.subject.study]
        self._cells = (
            list(fitted_cells(scene.dataset.circular, fits, scene.subject)) if fits else []
        )
        self._start()

    def _start(self) -> None:
        self.nudged = None
        if (fits := self._fits) and self._cells:
            row = self._cells[self._position % len(self._cells)][1]
            nudged = Nudged.at_fit(fits.model, self._siblings(), fits.solutions.values[row])
            if fits.model in self._compiled:
                self.nudged = nudged
                self.parameter = (
                    self.parameter
                    if self.parameter in nudged.movable
                    else min(nudged.movable, default=0)
                )
            else:
                self.run_worker(partial(self._compile, nudged), thread=True, group="nudge")
        self._draw()

    def _compile(self, nudged: Nudged) -> None:
        nudged.problem.log_likelihood(nudged.fitted)
        self._compiled.add(nudged.problem.model)

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if event.worker.is_finished and self.nudged is None:
            self._start()

    def _siblings(self) -> list[Cell]:
        """The cells that share the current one's fit."""
        current = self._cells[self._position % len(self._cells)][1]
        return [cell for cell, row in self._cells if row == current]

    def _draw(self) -> None:
        if (scene := self._scene) is None:
            return
        self._page.show(self._section(scene), "nudge", scene.subject)
        self._readout.redraw()

    def _section(self, scene: Scene) -> Section:
        if not (nudged := self.nudged) or not (fits := self._fits):
            no_fit = scene.outcome and scene.outcome.finished and not self._cells
            return Section("", ["This subject has too few trials." if no_fit else "Fitting…"])
        cell, siblings = self._cells[self._position % len(self._cells)][0], self._siblings()
        scope = f"N = {cell.set_size}" if fits.splits_set_sizes else "all set sizes"
        levels = map(level_phrase, fits.conditions, cell.levels)
        self.heading = ", ".join([f"The {fits.model.name} model", scope, *levels])
        likelihood = likelihood_chart(nudged, self.parameter, self.period)
        histograms = partial(nudged_histograms, scene.dataset.circular, fits, scene.subject, nudged)
        if self.size.height >= _ROOMY and 1 < len(siblings) <= self.size.width // 20:
            return Section("", figures=[likelihood], panels=histograms(siblings))
        return Section("", figures=[*histograms([cell]), likelihood])

    def on_resize(self) -> None:
        self._draw()

    def choose(self, parameter: int) -> None:
        self.parameter = parameter
        self._draw()

    def action_nudge(self, steps: int) -> None:
        if self.nudged:
            self.nudged = self.nudged.moved(self.parameter, steps)
            self._draw()

    def action_parameter(self, by: int) -> None:
        if self.nudged and (movable := self.nudged.movable):
            self.choose(movable[(movable.index(self.parameter) + by) % len(movable)])

    def action_restore(self) -> None:
        if self.nudged:
            self.nudged = self.nudged.restored()
            self._draw()

    def action_cell(self) -> None:
        if self.nudged:
            before = self._siblings()
            self._position += 1
            if self._siblings() == before:
                self._draw()
            else:
                self._start()

    def action_model(self) -> None:
        if self._scene is None:
            return
        settings: Any = self._scene.settings
        name = NAMES[0] if settings.model == AUTO else settings.model
        after, trials = ALL_NAMES.index(name) + 1, self._scene.dataset.circular
        following = map(get_model, (*NAMES[after:], *NAMES))
        model = next(model for model in following if not model.needs.unmet_by(trials))
        changed = replace(
            settings,
            model=model.name,
            swaps=settings.swaps and model.takes_swaps,
            probabilities=settings.probabilities and model.has_guesses,
            fix=(),
            share=(),
        )
        self.post_message(SettingsChanged(changed))

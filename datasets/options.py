"""The options that describe a file. Light to import, since `wmtui --help` lists them."""

from dataclasses import dataclass

from wmtui.engine.errors import InputError
from wmtui.engine.settings import Settings, setting

MAX_SET_SIZE = 100
NONE = "none"
"""In place of a column: the file has no such column, whatever its names suggest."""
FINDINGS = (
    *("range", "pile"),
    *("mirror", "rotation", "scale", "period", "sign", "non-targets", "answers", "unrelated"),
    *("labels", "repeats", "subjects"),
)
"""The kinds of finding: those of coverage, of agreement and of identity."""


@dataclass(frozen=True, kw_only=True)
class FileOptions(Settings):
    """A column is given by its name or its number from 1. What is left out is recognised."""

    unit: str | None = setting(None, "Unit of the angles.", choices=("degrees", "radians", "turns"))
    period: int | None = setting(
        None, "360 for colours and directions, 180 for orientations.", choices=(360, 180)
    )
    doubled: bool = setting(False, "Orientations are already stretched to the full circle.")
    steps: float | None = setting(
        None, "In place of a unit: the values count steps, this many to a period.", low=2
    )
    subject: str | None = setting(None, "Column of subject identifiers.")
    subject_pattern: str | None = setting(
        None, "Where the subject is in each file's name, as in 'sub-{subject}_*'."
    )
    study: str | None = setting(None, "Column that separates studies.")
    set_size: str | None = setting(None, "Column of set sizes.")
    constant_set_size: int | None = setting(
        None, "The set size of every trial, where no column has it.", low=1, high=MAX_SET_SIZE
    )
    target: str | None = setting(None, "Column of target values.")
    response: str | None = setting(None, "Column of responses.")
    error: str | None = setting(None, "Column of errors: response minus target.")
    unsigned: bool = setting(False, "Accept errors that have no sign. Rules out bias and swaps.")
    non_targets: tuple[str, ...] = setting(
        (), "Columns of non-targets, as in '8,10,12' or 'hue*', or one column of lists."
    )
    non_targets_as: str | None = setting(
        None,
        "absolute, relative (non-target minus target) or errors (response minus non-target).",
        choices=("absolute", "relative", "errors"),
    )
    distances: tuple[str, ...] = setting(
        (), "Columns of each non-target's distance from the target."
    )
    places: tuple[str, ...] = setting(
        (), "Columns of the items' places on a ring, the target's first."
    )
    ring: float = setting(360.0, "How many units of --places go once round the ring.", low=1e-9)
    conditions: tuple[str, ...] = setting(
        (), "Columns to keep as conditions; by default, all with few values.", option="--condition"
    )
    rename: tuple[str, ...] = setting((), "Name a column, as in 6=cue.")
    label: tuple[str, ...] = setting(
        (),
        "Order levels, as in cue=valid,invalid, or name them too: cue=1:valid,0:invalid.",
    )
    subject_file: str | None = setting(
        None, "A file of one row a subject, whose columns join the trials.", is_file=True
    )
    where: tuple[str, ...] = setting((), "Keep rows where COLUMN=VALUE (or !=, <, <=, >, >=).")
    missing: tuple[str, ...] = setting((), "A code for a missing value, such as 999.")
    recode: tuple[str, ...] = setting(
        (), "Correct values, as in response=mirror, response=+90 or angles=radians@session=2."
    )
    merge_labels: bool = setting(False, "Labels that differ only by case or padding are the same.")
    drop_repeats: bool = setting(False, "Keep only the first copy of trials that occur twice.")
    accept: tuple[str, ...] = setting(
        (), "The data really are as a check found them.", choices=FINDINGS
    )
    sheet: str | None = setting(None, "The sheet or variable to read, where a file has several.")
    change: str | None = setting(None, "For change detection: column that is 1 if there was one.")
    answer: str | None = setting(None, "Column that is 1 if the answer was 'change'.")
    correct: str | None = setting(None, "In place of --answer: column that is 1 if it was right.")
    display: str | None = setting(
        None,
        "At test: single if one item was probed, whole if all were shown.",
        choices=("single", "whole"),
    )
    base_rate: str | None = setting(None, "Column that tells blocks with more changes from others.")
    x: str | None = setting(None, "Column of studied x positions.")
    y: str | None = setting(None, "Column of studied y positions.")
    x_response: str | None = setting(None, "Column of recalled x positions.")
    y_response: str | None = setting(None, "Column of recalled y positions.")
    trial: str | None = setting(None, "Column that orders the trials; by default, the rows do.")
    block: str | None = setting(None, "Column of blocks: for locations, the true contexts.")
    center: tuple[float, ...] = setting((), "The arena's centre X,Y in the file's units.")
    radius: float | None = setting(None, "The arena's radius in the file's units.", low=1e-9)
    probes: str | None = setting(None, "A file of prediction probes.", is_file=True)
    mapping: str | None = setting(
        None, "A saved mapping, by name or file. --where and --missing add to it; others override."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.center) not in (0, 2):
            raise InputError("--center takes two numbers, as in --center 512,384.")
        if self.places and self.distances:
            raise InputError("Give --places or --distances, not both.")
        if self.doubled and self.period == 360:
            raise InputError("--doubled is for orientations, so it goes with --period 180.")
        for first, second in EXCLUSIVE:
            if {getattr(self, first), getattr(self, second)}.isdisjoint({None, NONE}):
                both = f"--{first} or --{second}".replace("_", "-")
                raise InputError(f"Give {both}, not both.")


EXCLUSIVE = (
    ("unit", "steps"),
    ("subject", "subject_pattern"),
    ("set_size", "constant_set_size"),
    ("error", "response"),
    ("answer", "correct"),
)
DEFAULTS = FileOptions()

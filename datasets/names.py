"""The names that labs give their columns."""

import functools
import re
from collections.abc import Iterable

ELEMENT = "element"
"""The column that a reader adds to say which struct, list item or sheet a row came from."""

SLICE = "matrix_row"
"""The same for the rows of a matrix of trials, which are as often blocks as subjects."""
LABELS = frozenset({"subject", "study", "block"})
"""The roles whose values are text."""

_UNIT = "(in)?(deg|degs|degrees|rad|rads|radians|turns)?"
_FEATURE = "(colou?r|col|hue|ori|orient|orientation|angle|ang|direction|dir|value|val|theta|tilt)"
_NUMBER = "(id|nr|no|num|number|code|name|idx|index|label)?"
_TARGET = "(targets?|targ|tar|tgt)"
_SHOWN = "(correct|corr|true|actual|memory|mem|probed|cued|presented|studied|sample|stim|stimulus)"
_RESPONSE = "(responses?|resp|report|reported|recall|recalled|chosen|selected|answer|estimate)"
_POSITION = "(pos|position|loc|location|coord)?"


def _either_order(first: str, second: str) -> str:
    return f"({first}{second}|{second}{first})"


def _coordinate(axis: str, words: str) -> str:
    return _either_order(words, f"{_POSITION}{axis}{_POSITION}") + "(px|pix)?"


# For each role, patterns from the surest to the loosest. The first that matches any column decides.
_PATTERNS = {
    "subject": (
        "subject",
        f"(subjects?|subj|sub|sbj|participants?|ppt|pp|observer|vp|proband){_NUMBER}",
        "participantprivateid",
        "(prolific|worker)p?id|pid|sid|ppid|participantpublicid",
        "id",
    ),
    "study": ("study",),
    "set_size": (
        "setsize",
        "(mem|memory)?sets?(size|sz)s?|ss|(n|num|number|nr)(of)?(items|stim|stims|stimuli)"
        "|(mem|memory|wm)?load|arraysize",
        "(n|num|number|nr)(of)?(colou?rs|squares|bars|gabors|objects)",
        "n",
    ),
    "target": (
        _either_order(_TARGET, f"{_FEATURE}?") + _UNIT,
        _either_order(_SHOWN, _FEATURE) + _UNIT,
        f"{_TARGET}{_FEATURE}{_FEATURE}{_UNIT}",
    ),
    "response": (
        _either_order(_RESPONSE, f"{_FEATURE}?") + _UNIT,
        f"{_RESPONSE}{_FEATURE}{_FEATURE}{_UNIT}",
        r"(slider|wheel|dial)\d*(response|resp)",
    ),
    "error": (
        "error",
        f"(signed|response|resp|recall|report|angular|{_FEATURE})?(errors?|err|dev|deviation)"
        f"(vec|signed)?{_UNIT}",
    ),
    "x": ("x", _coordinate("x", f"({_TARGET}|{_SHOWN}|study|dot)"), f"{_POSITION}x{_POSITION}"),
    "y": ("y", _coordinate("y", f"({_TARGET}|{_SHOWN}|study|dot)"), f"{_POSITION}y{_POSITION}"),
    "x_response": (_coordinate("x", _RESPONSE), _coordinate("x", "(click|clicked|mouse)")),
    "y_response": (_coordinate("y", _RESPONSE), _coordinate("y", "(click|clicked|mouse)")),
    "trial": ("trial", f"trials?{_NUMBER}"),
    "block": ("block", f"block{_NUMBER}"),
    "horizon": ("horizon",),
    "distances": (r"(dist|distance)(nt|nontarget)?\d+|(nt|nontarget)(dist|distance)\d+",),
    "non_targets": (
        rf"{_FEATURE}?(nontargets?|nontarg|nt|distractors?|lures?)\d*{_FEATURE}?s?"
        rf"(errors?|err|rel|relative)?{_UNIT}\d*|disterrorvec\d*",
    ),
}
_COMPILED = {role: [re.compile(each) for each in tiers] for role, tiers in _PATTERNS.items()}
_FEATURE_WORDS = {
    "colour": {"color", "colour", "colors", "colours", "hue"},
    "orientation": {"ori", "orient", "orientation", "orientations", "tilt"},
}
_SEQUENCE = re.compile(
    f"(n|this)?(block|session|sess|ses|run|day|part)s?({_NUMBER}|thisn|thisrepn)"
)
_MEASURES = ("error", "response", "x_response", "x")


@functools.lru_cache(maxsize=20_000)
def key(name: str) -> str:
    """`Set Size`, `set_size` and `setSize` are one name. So is a repeat, such as `setsize#7`."""
    return re.sub(r"(?<=.)#\d+$|[\W_]", "", name.casefold())


def some_of(names: Iterable[str], most: int = 12) -> str:
    """A list for a message, with a count of those that it leaves out."""
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def words(name: str) -> set[str]:
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def feature_in(*texts: str) -> str | None:
    """Colour or orientation, if the texts speak of one and not the other."""
    said = set().union(*map(words, texts))
    found = [feature for feature, spellings in _FEATURE_WORDS.items() if said & spellings]
    return found[0] if len(found) == 1 else None


def candidates(role: str, columns: Iterable[str]) -> list[str]:
    """The columns with the best claim to a role. E-Prime's `SetSize[Trial]` is `SetSize`."""
    plain = {name: key(re.sub(r"\[(Block|Trial|SubTrial)\]$", "", name)) for name in columns}
    for pattern in _COMPILED[role]:
        if found := [name for name, text in plain.items() if pattern.fullmatch(text)]:
            return found
    return []


@functools.lru_cache(maxsize=20_000)
def roles_of(name: str) -> frozenset[str]:
    return frozenset(role for role in _COMPILED if candidates(role, [name]))


def is_sequence(name: str) -> bool:
    """Whether the column counts blocks or sessions, between which there is a pause."""
    return bool(_SEQUENCE.fullmatch(key(name)))


def is_measure(name: str) -> bool:
    """Whether the name is of something that only a table of trials would hold."""
    return not roles_of(name).isdisjoint(_MEASURES)

"""The report and pages of bias curves."""

from collections.abc import Callable, Iterable, Sequence

from wmtui.engine.inference.biases.analysis import Bias, Biases, Topic
from wmtui.engine.inference.biases.settings import NON_TARGET, BiasSettings
from wmtui.engine.models.registry import get_model
from wmtui.engine.settings import option_for
from wmtui.engine.trials import CircularTrials, Subject
from wmtui.tui.analyses.biases import figures, prose, tables, wording
from wmtui.tui.document.report import Report, Section, Table
from wmtui.tui.document.wording import listing
from wmtui.tui.running.declaration import Outcome

TITLE = "Biases"
Found = Outcome[BiasSettings, Biases]


def biases_report(found: Found) -> Report:
    biases, settings, by = found.result.biases, found.settings, found.result.by
    groups: dict[str, list[Bias]] = {}
    for bias in biases:
        groups.setdefault(wording.heading(bias.topic, settings.lag), []).append(bias)
    sections = [
        Section(
            title,
            _results(found, own),
            [figures.group_chart(each, _place(found, each.topic), settings.lag) for each in own],
        )
        for title, own in groups.items()
    ]
    exported = [
        tables.subjects(biases, by),
        *(tables.curves(biases, by, own) for own in (False, True)),
    ]
    methods = [*prose.methods(biases, settings, by), *_treatments(found, biases)]
    has_swaps = any(bias.topic.against == NON_TARGET for bias in biases)
    return Report(
        TITLE,
        [Section(TITLE, tables=[*_tables(found, biases), *exported]), *sections],
        notes=[*_refusals(found, lambda _: True), *_cautions(found, biases)],
        citations=[get_model("swap").citation] if has_swaps else [],
        methods=" ".join(dict.fromkeys(methods)),
        results=" ".join(_results(found, biases)),
        answer=sections[0].summary if sections else (),
    )


def page(
    found: Found,
    subject: Subject,
    shows: Callable[[Topic], bool],
    offered: Callable[[CircularTrials], Sequence[str]],
) -> Section:
    """The subject's curves beside those of their study. Without any, how to ask for them."""

    def is_shown(topic: Topic) -> bool:
        return shows(topic) and topic.study == subject.study

    biases, lag = [each for each in found.result.biases if is_shown(each.topic)], found.settings.lag
    refusals = _refusals(found, is_shown)
    if not biases:
        names = " or ".join(offered(found.data.circular)) or "its name"
        prompt = f"To see this bias, press s and enter {names} under against."
        if subject.study not in found.data.trials.studies:
            prompt = "Every subject of this study is excluded."
        return Section(TITLE, refusals or [prompt if found.finished else "Estimating…"])
    charts = []
    for bias in biases:
        place = wording.where(bias.topic, found.result.by, names_study=False)
        charts.append(figures.group_chart(bias, place, lag))
        if subject in bias.estimate.subjects:
            charts.append(figures.subject_chart(bias, place, lag, subject))
    summary = results = _results(found, biases)
    if len(biases) > 1:  # a small screen has room for one full result
        summary = [prose.headline(each, _place(found, each.topic), lag) for each in biases]
    notes = [
        *(results if len(biases) > 1 else ()),
        *refusals,
        *_treatments(found, biases),
        *_cautions(found, biases),
    ]
    return Section(TITLE, summary, charts, _tables(found, biases), notes)


def _has_studies(found: Found) -> bool:
    return len(found.data.trials.studies) > 1


def _place(found: Found, topic: Topic) -> str:
    return wording.where(topic, found.result.by, _has_studies(found))


def _results(found: Found, biases: Iterable[Bias]) -> list[str]:
    return [prose.result(each, _place(found, each.topic), found.settings.lag) for each in biases]


def _treatments(found: Found, biases: Iterable[Bias]) -> list[str]:
    each = (prose.treatment(bias, _place(found, bias.topic), found.settings) for bias in biases)
    return list(dict.fromkeys(each))


def _cautions(found: Found, biases: Iterable[Bias]) -> list[str]:
    each = (prose.cautions(bias, _place(found, bias.topic), found.settings) for bias in biases)
    return list(dict.fromkeys(sentence for own in each for sentence in own))


def _refusals(found: Found, is_shown: Callable[[Topic], bool]) -> list[str]:
    """Those of the same bias and reason are taken together."""
    places: dict[tuple[str, str], list[str]] = {}
    for topic, error in found.result.refusals:
        if is_shown(topic):
            key = wording.heading(topic, found.settings.lag), error.spelled(option_for)
            places.setdefault(key, []).append(_place(found, topic))
    return [
        f"{what} is left out{f' for {listing(own)}' if any(own) else ''}. {reason}"
        for (what, reason), own in places.items()
    ]


def _tables(found: Found, biases: Sequence[Bias]) -> list[Table]:
    kinds = {
        ("biases", "Biases in degrees, with the folded error's 95% interval"): False,
        ("precision", "Precision: the same for the absolute errors that the bias leaves"): True,
    }
    return [
        tables.tests(*names, own, found.result.by, found.settings.lag, _has_studies(found))
        for names, of_spread in kinds.items()
        if (own := [each for each in biases if each.topic.of_spread == of_spread])
    ]

"""`wmtui check`, and the explorer's Data tab."""

from wmtui.engine.settings import AnalysisSettings
from wmtui.engine.summaries import Summaries, summarise
from wmtui.tui.analyses.check import report as check
from wmtui.tui.running.declaration import Analysis, View

_EXCLUDING = """\
Nobody is left out for you. Press x to exclude the current subject from every analysis, and x \
again to restore them. Reports list the exclusions."""

_PROBLEMS = f"""\
Everything that deserves a look before you fit: rows that were dropped and why, what was inferred \
from the files, and subjects who are at chance, have thin or missing cells, respond on a coarse \
grid or duplicate another. Choose a row to go to that subject.

{_EXCLUDING}"""

_SUBJECT = f"""\
This subject's responses with no model fitted. Errors should peak at zero. A peak elsewhere, or a \
second one at the edges, suggests a wrong column, unit or period. For locations, strokes lead from \
a sample of the studied positions to where they were recalled.

{_EXCLUDING}"""

_SUBJECTS = f"""\
Model-free summaries of each subject, over all their trials. Kurtosis above zero means a sharper \
peak and heavier tails than a wrapped normal has, as guesses or varying precision produce.

{_EXCLUDING}"""

ANALYSIS = Analysis[AnalysisSettings, Summaries](
    name="check",
    title="Data check",
    kind=None,
    settings=AnalysisSettings,
    run=lambda dataset, settings, runner: summarise(dataset.trials, signed=dataset.signed),
    report=check.check_report,
    views=(
        View("Data", "Problems", _PROBLEMS, check.problems_page),
        View("Data", "Subject", _SUBJECT, check.subject_page, per_subject=True),
        View("Data", "Subjects", _SUBJECTS, check.subjects_page),
    ),
    flagged=lambda result: list(dict.fromkeys(finding.subject for finding in result.findings)),
)

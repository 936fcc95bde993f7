"""`wmtui capacity`, and the explorer's subject and study views."""

from wmtui.engine.capacity.analysis import CapacityResult, CapacitySettings, analyse_capacity
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.capacity import pages
from wmtui.tui.analyses.capacity.prose import F_TEST_CAVEAT, UNITS, VERDICT_KEY
from wmtui.tui.analyses.capacity.report import capacity_report
from wmtui.tui.analyses.capacity.two_capacities import KEY
from wmtui.tui.analyses.modelling.support import has_capacities
from wmtui.tui.running.declaration import Analysis, View

_SUBJECT = f"""\
Each histogram holds this subject's errors at one set size N, over all conditions. The curve is \
the fitted mixture: a share Pm of responses around the target, with spread SD, and the rest guesses.

If memory had K slots, two things would level off at N = K: the number of items in memory, N·Pm, \
and SD. The highest N·Pm is the estimate K_Pm. The bend of the curve through the SDs is K_SD. \
Under a slots model they are the same number.

{UNITS} The histograms are in degrees of the stimulus. ⚑ marks a fit to be careful with."""

_STUDY = f"""\
Each mark is a subject, and a digit counts those who coincide. Click one to go there. \
Under a slots model the points would follow the \
dashed line of equality, apart from noise. The solid line is the regression of K_Pm on K_SD, with \
a band of one standard error.

{VERDICT_KEY}"""

_SURFACE = f"""\
How well each pair of capacities explains this subject's trials, with precision, lapses and \
response noise at their best. The innermost contour spans the 95% intervals, and the others lie 6 \
and 15 log-likelihood units below the best fit. If the dashed line of equality misses the 95% \
contour, this subject alone speaks against slots. Beside it are the intervals of the study's \
subjects; click one to go there.

{KEY}"""

_SUBJECTS = """\
Both estimates for every subject. Choose a row to go to that subject. SD1 is the fitted SD for a \
single item, and RMSE is how far the subject's SDs lie from the fitted plateau. Flagged subjects \
stay in the tests until you exclude them."""

_TESTS = f"""\
r is the correlation between K_Pm and K_SD. F compares the line of equality with a regression, and \
a positive ΔBIC speaks against equality. The other tests ask whether the result comes from pooling \
studies, from estimates at the edge of the design, from poor fits, or from how the plateaus are \
fitted.

{F_TEST_CAVEAT}"""

_CALIBRATION = f"""\
The bars show G, F and r in simulated copies of the study, with the same subjects, set sizes and \
trial counts, in which the slots model is true. The dashed line is the real study. A G or F far to \
the right, or an r far to the left, is something that slots would seldom produce.

{VERDICT_KEY}

{F_TEST_CAVEAT}"""


def _flagged(result: CapacityResult) -> list[Subject]:
    subjects, flagged = result.estimates.design.subjects, result.estimates.flagged
    return [subject for subject, flag in zip(subjects, flagged, strict=True) if flag]


ANALYSIS = Analysis[CapacitySettings, CapacityResult](
    name="capacity",
    title="Capacity",
    kind="circular",
    settings=CapacitySettings,
    run=lambda dataset, settings, runner: analyse_capacity(dataset.circular, settings, runner),
    report=capacity_report,
    views=(
        View("Fits", "Subject", _SUBJECT, pages.subject_page, per_subject=True),
        View("Capacity", "Study", _STUDY, pages.study_page, applies=has_capacities),
        View(
            "Capacity",
            "All studies",
            _STUDY,
            pages.studies_page,
            applies=lambda dataset: has_capacities(dataset) and len(dataset.trials.studies) > 1,
        ),
        View(
            "Capacity",
            "Surface",
            _SURFACE,
            pages.surface_page,
            per_subject=True,
            applies=has_capacities,
        ),
        View("Capacity", "Subjects", _SUBJECTS, pages.subjects_page, applies=has_capacities),
        View("Capacity", "Tests", _TESTS, pages.tests_page, applies=has_capacities),
        View(
            "Capacity", "Calibration", _CALIBRATION, pages.calibration_page, applies=has_capacities
        ),
    ),
    flagged=_flagged,
)

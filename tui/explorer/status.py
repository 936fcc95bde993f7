"""What the header and the tab bars say."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from wmtui.tui.running.jobs import Jobs
from wmtui.tui.running.progress import is_compiling
from wmtui.tui.widgets.bar import Label

if TYPE_CHECKING:
    from wmtui.tui.explorer.workspace import AnalysisView, Workspace


def place_labels(workspace: Workspace | None, browse: Callable[[], object]) -> list[Label]:
    labels = [Label("wmtui", "accent", browse)]
    if workspace is None:
        return labels
    study, name = subject = workspace.subject
    fellows = workspace.studies[study]
    position = str(fellows.index(subject) + 1)
    among = f"of {len(fellows):,}" if name == position else f"({position} of {len(fellows):,})"
    if study in workspace.whole.simulated:
        labels.append(Label("SIMULATED", "warning"))
    labels.append(Label(f"{study} · subject {name} {among}", "strong", browse))
    if workspace.excluded:
        labels.append(Label(f"{len(workspace.excluded):,} excluded", "warning"))
    if dropped := sum(workspace.whole.dropped.values()):
        labels.append(Label(f"{dropped:,} dropped", "warning"))
    return labels


def job_labels(
    jobs: Jobs, workspace: Workspace | None, room: int, list_jobs: Callable[[], object]
) -> list[Label]:
    job = jobs.foremost
    run = workspace.runs.get(workspace.current.analysis.name) if workspace else None
    if run and run.job.state == "cancelled" and not (job and not job.waits_its_turn):
        return [Label("unfinished: r resumes", "warning")]
    if job is None:
        return []
    title = job.title.split(" · ")[0]
    status = "compiling" if is_compiling() else job.status
    others = f" +{len(jobs.active) - 1}" if len(jobs.active) > 1 else ""
    # The subject's name comes first, so this shortens to fit beside it.
    wordings = [f"▸ {text}{others}" for text in (f"{title} {status}", status, status.split()[0])]
    fitting = next((text for text in wordings if len(text) + 2 <= room), wordings[-1])
    return [Label(fitting, "accent", list_jobs)]


def tab_labels(workspace: Workspace, go_to_tab: Callable[[int], object]) -> list[Label]:
    return [
        Label(
            tab,
            "selected" if tab == workspace.current.view.tab else "plain",
            partial(go_to_tab, number),
            str(number),
        )
        for number, tab in enumerate(workspace.tabs, 1)
    ]


def view_labels(workspace: Workspace, go_to: Callable[[AnalysisView], object]) -> list[Label]:
    return [
        Label(
            entry.view.title,
            "selected" if entry is workspace.current else "muted",
            partial(go_to, entry),
        )
        for entry in workspace.views_in(workspace.current.view.tab)
    ]

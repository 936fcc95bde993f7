"""Inferred clusters beside the true blocks."""

import numpy as np

from wmtui.engine.contexts.analysis import ContextResult, SubjectFit
from wmtui.engine.contexts.clustering import match_identities, similarity
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.tui.document.report import Column, Section, Table, subject_columns
from wmtui.tui.document.wording import count, number
from wmtui.tui.plots.figures import Arena, Matrix, Points

# Colours and glyphs repeat together after this many clusters.
_DISTINCT_INKS = 90


def cluster_points(points: Floats, identities: Ints) -> list[Points]:
    inks = identities % _DISTINCT_INKS
    return [Points(*points[inks == ink].T, ink=ink) for ink in np.unique(inks).tolist()]


def cluster_arenas(fit: SubjectFit) -> list[Arena]:
    """An inferred cluster takes the colour of the block that it overlaps most."""
    points, blocks, clusters = fit.stream.points, fit.stream.blocks, fit.picture.clusters
    title = f"{count(clusters.max() + 1, 'inferred cluster')}"
    if blocks is None:
        return [Arena(title, cluster_points(points, clusters))]
    return [
        Arena(title, cluster_points(points, match_identities(blocks, clusters)[clusters])),
        Arena(count(blocks.max() + 1, "true block"), cluster_points(points, blocks)),
    ]


def similarity_matrices(fit: SubjectFit) -> list[Matrix]:
    inferred, stream = fit.picture.similarity.astype(np.float64), fit.stream

    def matrix(title: str, values: Floats, key: str) -> Matrix:
        return Matrix(title, values, "trial", "trial", (1, len(stream)), key=key)

    matrices = [matrix("Inferred similarity", inferred, "chance of one cluster")]
    if stream.blocks is not None:
        true = similarity(np.ones(1), stream.blocks[None], len(inferred))
        matrices.append(matrix("True blocks", true, "one block"))
    return matrices


def _subject_sentence(fit: SubjectFit) -> str:
    found = f"Subject {fit.stream.subject.subject}: {fit.row['n_clusters']:.1f} clusters"
    if fit.stream.blocks is None:
        return f"{found} in {count(len(fit.stream), 'trial')}, on average over particles and runs."
    return (
        f"{found} on average for {count(fit.stream.blocks.max() + 1, 'block')}; "
        f"adjusted Rand index {number(fit.row['ari'])}."
    )


def clusters_page(fit: SubjectFit) -> Section:
    return Section("Clusters", [_subject_sentence(fit)], cluster_arenas(fit))


def similarity_page(fit: SubjectFit) -> Section:
    return Section("Similarity", [_subject_sentence(fit)], similarity_matrices(fit))


def clusters_sentence(result: ContextResult) -> str:
    subjects = result.subjects
    sentence = f"The filter ended with {subjects['n_clusters'].mean():.1f} clusters a subject"
    blocks = [fit.stream.blocks for fit in result.fits.values()]
    sizes = [own.max() + 1 for own in blocks if own is not None]
    if not sizes:
        return f"{sentence}, on average."
    return (
        f"{sentence} on average, for {np.mean(sizes):.1f} true blocks (mean adjusted Rand index "
        f"{number(subjects['ari'].mean())}, where 0 is chance and 1 is the same partition)."
    )


def subjects_table(result: ContextResult) -> Table:
    frame = result.subjects
    columns = {
        "cosine": Column("cosine", ".3f"),
        "n_clusters": Column("clusters", ".1f"),
        "ari": Column("ARI", ".2f"),
        "log_evidence": Column("log evidence", ".1f"),
        "over_known": Column("−known", "+.3f"),
        "over_center": Column("−center", "+.3f"),
        "over_mean_radius": Column("−radius", "+.3f"),
        "spread": Column("cluster SD", ".3f"),
    }
    shown = {
        name: each for name, each in columns.items() if name in frame.dropna(axis=1, how="all")
    }
    if frame["spread"].round(9).nunique() == 1 and len(frame) > 1:
        del shown["spread"]
    title = "Each subject, with the model's cosine less each baseline's"
    return Table(
        "subjects",
        title if result.answered else "Each subject",
        frame,
        subject_columns(frame["study"]) | shown,
    )


def subjects_page(result: ContextResult) -> Section:
    return Section("Subjects", [clusters_sentence(result)], tables=[subjects_table(result)])


def clusters_section(result: ContextResult, fit: SubjectFit) -> Section:
    return Section(
        "Clusters",
        [clusters_sentence(result)],
        [*cluster_arenas(fit), *similarity_matrices(fit)],
        [subjects_table(result)],
        [
            f"The figures are of the first run for subject {fit.stream.subject.subject}, and the "
            "arena of its most probable particle. --show draws another subject.",
            "The table has means over runs. A run's log evidence falls short of the model's when "
            "the particles are too few to hold its likely clusterings.",
        ],
    )

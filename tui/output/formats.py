"""The formats by name. Light, since the command line needs them before it needs a report."""

from dataclasses import dataclass
from pathlib import Path

from wmtui.engine.settings import Settings, setting

SUFFIXES = {"text": ".txt", "markdown": ".md", "csv": ".csv", "json": ".json", "draws": ".nc"}
OTHER_SUFFIXES = frozenset(
    {
        *(".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".tsv", ".tab", ".jsonl", ".ndjson"),
        *(".pdf", ".docx", ".doc", ".odt", ".rtf", ".pptx", ".html", ".htm", ".tex", ".markdown"),
        *(".parquet", ".feather", ".arrow", ".mat", ".rda", ".rds", ".rdata", ".sav", ".dta"),
        *(".h5", ".hdf5", ".npy", ".npz", ".pkl", ".pickle", ".db", ".sqlite", ".ipynb"),
        *(".xml", ".yaml", ".yml", ".toml", ".jasp", ".omv", ".zip", ".gz", ".bz2", ".xz", ".tar"),
        *(".svg", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".eps", ".ps"),
    }
)
"""These promise formats that wmtui does not write. A suffix such as `.log` promises none."""
IMAGE_FORMATS = ("svg", "pdf", "png")


@dataclass(frozen=True, kw_only=True)
class Destination(Settings):
    format: str | None = setting(
        None, "By default the file's suffix decides, or else text.", choices=tuple(SUFFIXES)
    )
    output: str | None = setting(None, "Write to this file.")
    table: str | None = setting(None, "The table for CSV, in place of the first.")
    figures: str | None = setting(None, "Also write each figure as an image in this folder.")
    figure_format: str = setting("svg", "The images' format.", choices=IMAGE_FORMATS)
    force: bool = setting(False, "Replace files that exist, and earlier figures. Never the data.")
    ascii: bool = setting(False, "Use ASCII alone, as is the default outside a UTF-8 locale.")

    @property
    def path(self) -> Path | None:
        return Path(self.output).expanduser() if self.output else None

    @property
    def figure_folder(self) -> Path | None:
        return Path(self.figures).expanduser() if self.figures else None

    @property
    def chosen_format(self) -> str:
        by_suffix = {suffix: name for name, suffix in SUFFIXES.items()}
        implied = by_suffix.get(self.path.suffix.lower()) if self.path else None
        return self.format or implied or ("csv" if self.table else "text")

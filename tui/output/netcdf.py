"""A posterior's draws as a netCDF file, laid out as ArviZ reads them."""

from pathlib import Path

import numpy as np

from wmtui.datasets import shell
from wmtui.tui.document.report import Report
from wmtui.tui.text import printable


def write_netcdf(report: Report, path: Path) -> None:
    import h5netcdf
    import h5py

    with h5netcdf.File(path, "w") as file:
        file.attrs["command"] = printable(shell.join(report.command))
        for name, variables in report.draws.items():
            group = file.create_group(name)
            for variable, (values, labels) in variables.items():
                axes = {"chain": np.arange(values.shape[0]), "draw": np.arange(values.shape[1])}
                for axis, own in labels.items():
                    axes[axis] = np.array(list(map(printable, own)), h5py.string_dtype())
                for axis in axes.keys() - group.dimensions.keys():
                    group.dimensions[axis] = len(axes[axis])
                    group.create_variable(axis, (axis,), data=axes[axis])
                group.create_variable(variable, tuple(axes), data=values)

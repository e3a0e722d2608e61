"""The tables that other packages read for us, each imported on demand from the `files` extra."""

from dataclasses import replace
from itertools import product
from pathlib import Path

from sharpline.errors import InputError
from sharpline.io.capture import Capture
from sharpline.io.columns import Column, capture_from_table
from sharpline.io.labels import stated_rate
from sharpline.io.options import ReadOptions, listing, option
from sharpline.io.text import capture_from_text


def read_excel(path: Path, options: ReadOptions) -> Capture:
    """A sheet of an Excel or OpenDocument workbook, as the text table that it would be saved as."""
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    names = [name for name in book.sheet_names if (options.variable or name).casefold() == name.casefold()]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False) for name in names]
    sheets = [rows for rows in sheets if any(not isinstance(cell, str) for row in rows for cell in row)] or sheets[:1]
    if len(sheets) != 1:
        raise InputError(f"choose a sheet of numbers with {option('variable')}: {listing(book.sheet_names)}")
    lines = ("\t".join(" ".join(str(cell).removesuffix(".0").split()) for cell in row) for row in sheets[0])
    return capture_from_text("\n".join(lines).encode(), replace(options, separator="\t"))


def read_tdms(path: Path, options: ReadOptions) -> Capture:
    """A group of National Instruments' channels, in scaled units."""
    from nptdms import TdmsFile

    with TdmsFile.open(path) as file:
        every = {f"{c.group_name}/{c.name}": c for group in file.groups() for c in group.channels() if len(c) > 1}
        keys = {key: (None, key, key.replace("/", "."), c.group_name, c.name) for key, c in every.items()}
        chosen = [c for key, c in every.items() if options.variable in keys[key] and c.dtype.kind in "iufcM"]
        named = [(c.group_name, len(c)) for c in chosen if c.name == options.column]
        chosen = [c for c in chosen if not named or (c.group_name, len(c)) in named]
        steps = {c.properties["wf_increment"] for c in chosen if "wf_increment" in c.properties}
        if len({(c.group_name, len(c)) for c in chosen}) != 1 or len(steps) > 1:
            raise InputError(f"choose a group or a channel of numbers with {option('variable')}: {listing([*every])}")
        columns = [Column(k, c[:], c.name, c.properties.get("unit_string", "")) for k, c in enumerate(chosen, 1)]
    step_unit = chosen[0].properties.get("wf_xunit_string", "")
    return capture_from_table(columns, options, stated_rate("dt", steps.pop(), step_unit) if steps else None)


def read_touchstone(path: Path, options: ReadOptions) -> Capture:
    """A network analyser's S-parameters over frequency."""
    from skrf.io.touchstone import Touchstone  # not `skrf.Network`, which first tries to unpickle a file

    frequency, matrices = Touchstone(str(path)).get_sparameter_arrays()
    ports = range(matrices.shape[-1])
    columns = [Column(1, frequency, "frequency", "Hz")]
    for source, to in product(ports, ports):
        columns.append(Column(len(columns) + 1, matrices[:, to, source], f"S{to + 1}{source + 1}"))
    through = len(ports) == 2 and options.column is None
    capture = capture_from_table(columns, replace(options, time_column=1, column="S21" if through else options.column))
    return capture.noting(f"S21 was read; {option('column')} chooses another parameter") if through else capture

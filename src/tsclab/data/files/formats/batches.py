"""Many small text files, parsed as one. Each on its own would take milliseconds."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from tsclab.data.files.formats import read_table
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.tables.cells import NUMBER
from tsclab.data.files.tables.columns import Columns
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError

SMALL = 2**16
_NUMBER = re.compile(NUMBER.encode(), re.IGNORECASE)


def read_alike(files: Iterable[tuple[str, bytes]], options: ReadOptions) -> dict[str, Table]:
    """The tables of those files that start like the first. Where in doubt, none."""
    texts = {name: text.replace(b"\r\n", b"\n") for name, text in files}
    texts = {name: text for name, text in texts.items() if b"\r" not in text}
    try:
        return dict(_split_again(texts, options)) if len(texts) > 1 else {}
    except (InputError, UnicodeDecodeError):  # read one by one, the file at fault is named
        return {}


def _split_again(texts: dict[str, bytes], options: ReadOptions) -> Iterator[tuple[str, Table]]:
    name, text = next(iter(texts.items()))
    lead = read_table(name, io.BytesIO(text), options)
    if lead.lines[0] != 1 + lead.has_header:
        return

    def start(text: bytes) -> bytes:
        line = text.partition(b"\n")[0]
        return line if lead.has_header else _NUMBER.sub(b"0", line)

    usual = start(text)
    alike = {name: text for name, text in texts.items() if start(text) == usual}
    header = usual + b"\n" if lead.has_header else b""
    bodies = [text[len(header) :].removesuffix(b"\n") + b"\n" for text in alike.values()]
    table = read_table(name, io.BytesIO(b"".join([header, *bodies])), options)
    if list(table.columns) != list(lead.columns) or table.has_header != lead.has_header:
        return
    before = np.cumsum([0, *(body.count(b"\n") for body in bodies)])
    bounds = np.searchsorted(table.lines, before + lead.has_header, side="right").tolist()
    columns = dict(table.columns)
    for i, name in enumerate(alike):
        if (rows := slice(bounds[i], bounds[i + 1])).start < rows.stop:
            part = Columns({column: cells[rows] for column, cells in columns.items()})
            yield name, replace(table, columns=part, lines=table.lines[rows] - before[i])

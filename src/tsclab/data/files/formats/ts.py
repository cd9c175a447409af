"""The .ts format of aeon and sktime: tags, then a line per case.

aeon's reader lower-cases labels, trusts the tags over the rows and drops time stamps.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from tsclab.data.dataset import Dataset
from tsclab.data.files.assembly.clock import positions
from tsclab.data.files.formats.text import text_lines
from tsclab.data.files.limits import check_values
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.tables.cells import listing, parse_row, tidy
from tsclab.data.files.tables.columns import Columns, channel_columns
from tsclab.data.files.tables.table import Table
from tsclab.data.files.tables.times import parse_times
from tsclab.errors import InputError

# The format has no place for groups or a split, so they travel in comments that other readers skip.
EXTRA = re.compile(r"# tsclab (groups|is_test): (\[.*\])")
READING = re.compile(r"\(([^()]*),([^(),]*)\)")


def read_ts(file: IO[bytes], options: ReadOptions) -> Table:
    """A row per case. Where tags and rows disagree, the rows decide."""
    lines = text_lines(file)
    tags = _read_tags(lines)
    declared = tags.get("classlabel", "").split()
    has_labels = bool(declared) and declared[0].lower() == "true"
    has_ending = has_labels or tags.get("targetlabel", "").lower() == "true"
    cases: dict[int, list[np.ndarray]] = {}
    labels: list[str] = []
    notes: list[str] = []
    n_values = 0
    for number, line in lines:
        if line[0] in "#%":
            continue
        if has_ending:
            line, _, label = line.rpartition(":")
            if not line or ("," in label and label.strip() not in declared):
                raise InputError(f"Line {number} has no label after its last colon.")
            labels.append(tidy(label))
        if line.startswith("("):
            case = list(_stamped_case(line, number, notes))
        else:
            case = [parse_row(channel.split(","), number) for channel in line.split(":")]
        cases[number] = case
        check_values(n_values := n_values + sum(map(len, case)))
    columns = channel_columns(list(cases.values()), list(cases))
    if has_labels:
        columns["label"] = pa.array(labels)
        notes.extend(_contradictions(tags, cases, labels))
    columns |= _extras(tags, len(cases))
    numbers = np.array(list(cases))
    return Table(Columns(columns), numbers, "Line", has_header=False, is_padded=False, notes=notes)


def write_ts(data: Dataset, path: Path) -> None:
    """Write every value with the digits that give it back exactly."""
    if unfit := [label for label in data.class_counts if re.search(r"[:,\r\n]", label)]:
        raise InputError(
            f"A label in a .ts file cannot hold a colon, comma or line break: {listing(unfit)}. "
            "Save as .csv, .parquet or .npz."
        )
    _, n_channels, length = data.shape
    equal_length = isinstance(data.X, np.ndarray)
    extras = {"groups": data.groups, "is_test": data.is_test}
    header = [
        *(f"# tsclab {k}: {json.dumps(v.tolist())}" for k, v in extras.items() if v is not None),
        f"@problemName {'_'.join(data.name.split())}",
        "@timeStamps false",
        f"@missing {json.dumps(any(np.isnan(case).any() for case in data.X))}",
        f"@univariate {json.dumps(n_channels == 1)}",
        *([f"@dimensions {n_channels}"] if n_channels > 1 else []),
        f"@equalLength {json.dumps(equal_length)}",
        *([f"@seriesLength {length}"] if equal_length else []),
        f"@classLabel true {' '.join(data.class_counts)}",
        "@data",
    ]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        print(*header, sep="\n", file=file)
        for case, label in zip(data.X, data.y, strict=True):
            channels = (",".join(map(repr, row)).replace("nan", "?") for row in case.tolist())
            print(*channels, label, sep=":", file=file)


def _read_tags(lines: Iterator[tuple[int, str]]) -> dict[str, str]:
    tags = {}
    for _, line in lines:
        if extra := EXTRA.fullmatch(line):
            tags[extra[1]] = extra[2]
        elif tag := re.fullmatch(r"@(\w+)\s*(.*)", line):
            if tag[1].lower() == "data":
                return tags
            tags[tag[1].lower()] = tidy(tag[2])
    raise InputError("It has no '@data' line, which ends the tags of a .ts file.")


def _extras(tags: dict[str, str], n_cases: int) -> dict[str, pa.Array]:
    extras: dict[str, Any] = {
        name: json.loads(tags[name]) for name in ("groups", "is_test") if name in tags
    }
    for name, values in extras.items():
        if len(values) != n_cases:
            raise InputError(f"There are {n_cases} series but {len(values)} entries in {name}.")
    if "is_test" in extras:
        extras["split"] = np.where(extras.pop("is_test"), "test", "train")
    return {name: pa.array(values) for name, values in extras.items()}


def _stamped_case(text: str, line: int, notes: list[str]) -> np.ndarray:
    """A case written as (time,value),(time,value):... Channels are aligned on their times."""
    channels = [READING.findall(part) for part in re.split(r"(?<=\))\s*:", text)]
    if not all(channels) or READING.sub("", text).strip(",: \t"):
        raise InputError(f"Line {line}: write each reading as (time,value).")
    stamps, cells = zip(*(reading for channel in channels for reading in channel), strict=True)
    elapsed = parse_times(pa.array(stamps), lambda _: f"Line {line}").elapsed
    times, slot = np.unique(elapsed, return_inverse=True)
    channel = np.repeat(np.arange(len(channels)), [len(readings) for readings in channels])
    if len(np.unique(channel * len(times) + slot)) < len(slot):
        raise InputError(f"Line {line} has two readings of one channel at the same time.")
    position, _, spacing = positions(np.array([0, len(times)]), times)
    if spacing and not notes:
        notes.append(f"Line {line}: {spacing[0]}")
    check_values(len(channels) * int(position[-1] + 1))
    case = np.full((len(channels), position[-1] + 1), np.nan)
    case[channel, position[slot]] = parse_row(cells, line)
    return case


def _contradictions(
    tags: dict[str, str], cases: dict[int, list[np.ndarray]], labels: list[str]
) -> Iterator[str]:
    """A note for each tag that the rows contradict, naming the first line that does."""
    claims = {name: value.lower() for name, value in tags.items()}
    lengths = np.array([max(map(len, case)) for case in cases.values()])
    breaches = {}
    if claims.get("equallength") == "true":
        stated = claims.get("serieslength", "")
        usual = int(stated) if stated.isdecimal() else lengths[:1]
        breaches["another length than the header says"] = lengths != usual
    if claims.get("missing") == "false":
        has_gap = np.array([np.isnan(np.hstack(case)).any() for case in cases.values()])
        breaches["a gap, though the header says there are none"] = has_gap
    if listed := " ".join(tags["classlabel"].split()[1:]):
        unlisted = [label for label in set(labels) if f" {label} " not in f" {listed} "]
        breaches["a label that the header does not list"] = np.isin(labels, unlisted)
    for what, is_breach in breaches.items():
        if is_breach.any():
            yield f"Line {list(cases)[is_breach.argmax()]} has {what}; the rows decide."

"""The .ts format of aeon and sktime: tags, then a line per case.

aeon's reader lower-cases labels, trusts the tags over the rows and drops time stamps.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from tsclab.data.dataset import Dataset
from tsclab.data.files.cases import Cases, as_names, stack_channels
from tsclab.data.files.cells import listing, parse_row, tidy
from tsclab.data.files.options import check_values
from tsclab.data.files.timeline import parse_times, positions
from tsclab.errors import InputError

# The format has no place for groups or a split, so they travel in comments that other readers skip.
EXTRA = re.compile(r"# tsclab (groups|is_test): (\[.*\])")
READING = re.compile(r"\(([^()]*),([^(),]*)\)")


def read_ts(path: Path) -> Cases:
    """The cases of a .ts file. Where tags and rows disagree, the rows decide."""
    with path.open(encoding="utf-8-sig") as file:
        lines = ((n, text) for n, line in enumerate(file, start=1) if (text := line.strip()))
        tags = _read_tags(lines)
        declared = tags.get("classlabel", "").split()
        if not declared or declared[0].lower() != "true":
            raise InputError(
                "It is unlabelled: classification needs '@classLabel true', "
                "and a label after the last colon of each line."
            )
        X, labels = [], {}
        notes: list[str] = []
        for number, line in lines:
            if line[0] in "#%":
                continue
            values, _, label = line.rpartition(":")
            if not values or ("," in label and label.strip() not in declared):
                raise InputError(f"Line {number} has no label after its last colon.")
            labels[number] = label
            if values.startswith("("):
                X.append(_stamped_case(values, number, notes))
            else:
                X.append(
                    stack_channels([parse_row(c.split(","), number) for c in values.split(":")])
                )
    cases = Cases(X, as_names(pd.Series(labels), "label", "Line"), notes=notes)
    notes.extend(_contradictions(tags, cases, list(labels)))
    if "groups" in tags:
        cases.groups = as_names(pd.Series(json.loads(tags["groups"])), "group", "Entry")
    if "is_test" in tags:
        cases.is_test = np.array(json.loads(tags["is_test"]), dtype=bool)
    return cases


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


def _stamped_case(text: str, line: int, notes: list[str]) -> np.ndarray:
    """A case written as (time,value),(time,value):... Channels are aligned on their times."""
    channels = [READING.findall(part) for part in re.split(r"(?<=\))\s*:", text)]
    if not all(channels) or READING.sub("", text).strip(",: \t"):
        raise InputError(f"Line {line}: write each reading as (time,value).")
    stamps, cells = zip(*(reading for channel in channels for reading in channel), strict=True)
    times, slot = np.unique(
        parse_times(pd.Series(stamps, [line] * len(stamps)), "Line"), return_inverse=True
    )
    channel = np.repeat(np.arange(len(channels)), [len(readings) for readings in channels])
    if len(np.unique(channel * len(times) + slot)) < len(slot):
        raise InputError(f"Line {line} has two readings of one channel at the same time.")
    position, spacing = positions(np.zeros(len(times)), times)
    if spacing and not notes:
        notes.append(f"Line {line}: {spacing[0]}")
    check_values(len(channels) * int(position[-1] + 1))
    case = np.full((len(channels), position[-1] + 1), np.nan)
    case[channel, position[slot]] = parse_row(cells, line)
    return case


def _contradictions(tags: dict[str, str], cases: Cases, lines: list[int]) -> Iterator[str]:
    """A note for each tag that the rows contradict, naming the first line that does."""
    claims = {name: value.lower() for name, value in tags.items()}
    lengths = np.array([case.shape[1] for case in cases.X])
    breaches = {}
    if claims.get("equallength") == "true":
        stated = claims.get("serieslength", "")
        usual = int(stated) if stated.isdecimal() else lengths[:1]
        breaches["another length than the header says"] = lengths != usual
    if claims.get("missing") == "false":
        has_gap = np.array([np.isnan(case).any() for case in cases.X])
        breaches["a gap, though the header says there are none"] = has_gap
    if listed := " ".join(tags["classlabel"].split()[1:]):
        unlisted = [label for label in np.unique(cases.y) if f" {label} " not in f" {listed} "]
        breaches["a label that the header does not list"] = np.isin(cases.y, unlisted)
    for what, is_breach in breaches.items():
        if is_breach.any():
            yield f"Line {lines[is_breach.argmax()]} has {what}; the rows decide."

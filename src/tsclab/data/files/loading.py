"""One entry for every source."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from tsclab.data.dataset import Dataset
from tsclab.data.files.assembly.stretches import Stretches, assemble
from tsclab.data.files.assembly.windows import make_cases
from tsclab.data.files.formats import ARRAYS, blamed_on, split_name
from tsclab.data.files.inference import infer
from tsclab.data.files.inference.labels import WAYS_TO_LABEL
from tsclab.data.files.inference.matching import match_schema
from tsclab.data.files.inference.units import ask_about_codes
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import not_applicable
from tsclab.data.files.reading import Reading
from tsclab.data.files.schema import Schema
from tsclab.data.files.sources.archives import companion_test_file, how_to_get
from tsclab.data.files.sources.finding import BUNDLED, bundled_file, names_file, source_name
from tsclab.data.files.sources.gathering import Source, gather
from tsclab.data.files.sources.paths import is_pattern
from tsclab.data.files.tables.columns import release_memory
from tsclab.errors import InputError, unknown


def load(source: Source, **options: Any) -> Dataset:
    """Read labelled series.

    Parameters
    ----------
    source : str, Path or DataFrame
        A file, a folder, a zip, a path with fields such as ``logs/{label}/s{subject}_*.csv``, a
        DataFrame, or one of the names in `BUNDLED`, which come with their own test cases.
    test : str, Path or DataFrame, optional
        Test cases, which are appended and marked in ``is_test``. For a file NAME_TRAIN, they are
        by default those of the NAME_TEST beside it; "none" reads the one file alone.
    label, group, id, time, stacked : str, optional
        The columns of classes, of subjects, of what tells cases apart, of times, and of each
        row's channel. By default, those of the usual names; "none" says that there is none.
        Without a header, columns go by their numbers. `group` may name a second file.
    labels : str, Path or DataFrame, optional
        A second file with the labels, joined by id, or else by row.
    channels, columns : list of str, optional
        The columns that are signal, and names for a file without a header.
    window, step : int or str, optional
        Cut recordings into cases: points, or a duration such as "5s". `step` defaults to `window`.
    rate : float, optional
        Samples per second. Where the time column gives another rate, the series are resampled.
    time_axis : 1 or 2, optional
        Where time runs in a 3-D array.
    na : list, optional
        Further values that mean a gap.
    sheet : str, optional
        The sheet of a workbook, or a pattern for several.
    schema : Schema, dict or Path, optional
        Read by this schema, and infer nothing. Other options replace what it says.

    Returns
    -------
    Dataset
        Its ``notes`` say what was decided.

    Raises
    ------
    InputError
        If the source cannot be read, is too large, or could be read in more than one way.
    """
    parsed = ReadOptions.parse(options)
    reading = _read(source, parsed, needs_labels=True)
    if reading.about.y is None:
        raise InputError(f"{reading.name}: It is read without labels. {WAYS_TO_LABEL}")
    return reading.to_dataset()


def read(source: Source, *, find_test: bool = True, **options: Any) -> Reading:
    """Read as `load` does, but keep the schema, and take a source that has no labels too.

    Without `find_test`, a NAME_TRAIN file stands for its own cases alone.
    """
    parsed = ReadOptions.parse(options)
    return _read(source, parsed, parsed.schema is not None, find_test)


def read_by(schema: Schema | dict[str, Any], source: Source, **options: Any) -> Reading:
    """Read new cases as earlier ones were, to be classified. Labels are not read, nor needed.

    The channels are matched by name, and recordings are brought to the schema's rate and cut into
    its windows. The result's ``X`` has the series, and its ``ids`` a row for each.
    """
    parsed = ReadOptions.parse(options | {"schema": schema})
    for option in ("test", "labels"):
        if getattr(parsed, option) is not None:
            raise not_applicable(option, "no labels are read")
    return _read(source, parsed, needs_labels=False, find_test=False)


def _read(
    source: Source, options: ReadOptions, needs_labels: bool, find_test: bool = True
) -> Reading:
    if not isinstance(source, Source) or not isinstance(options.test, Source | None):
        raise InputError("Give a path, a name or a DataFrame. For arrays, use from_arrays(X, y).")
    test = options.test
    if bundled := _bundled_name(source):
        if test is not None:
            raise not_applicable("test", f"{bundled} comes with its own test cases")
        source, test = (bundled_file(bundled, part) for part in ("TRAIN", "TEST"))
    elif options.rules_out("test"):
        test, find_test, options = None, False, replace(options, test=None)
    reading = _read_one(source, options, needs_labels)
    if test is None and find_test and (test := _found_test(source, options, reading)):
        reading.notes.append(
            f'The test cases are from {test.name}. Give test = "none" to leave them out.'
        )
    if test is None:
        return reading
    assert reading.schema is not None
    options = replace(options, test=None, rate=reading.schema.rate)
    held_out = _read_one(test, options, needs_labels=reading.about.y is not None)
    with blamed_on("Test cases"):
        reading = reading.with_test(held_out)
    return replace(reading, name=reading.name.removesuffix("_TRAIN"))


def _found_test(source: Source, options: ReadOptions, reading: Reading) -> Path | None:
    """The NAME_TEST of a NAME_TRAIN, unless that has a split, or its labels or groups apart."""
    has_second_file = options.labels is not None or names_file(options.group or "")
    is_whole = has_second_file or reading.about.is_test is not None
    return None if is_whole else companion_test_file(source)


def _bundled_name(source: Source) -> str | None:
    if isinstance(source, pd.DataFrame):
        return None
    name = next((name for name in BUNDLED if name.lower() == str(source).lower()), None)
    return name if name and not Path(source).exists() else None


def _read_one(source: Source, options: ReadOptions, needs_labels: bool) -> Reading:
    saved = None if options.schema is None else Schema.of(options.schema)
    with ExitStack() as context:
        name = "data"
        if not isinstance(source, pd.DataFrame):
            _check_exists(source)
            context.enter_context(blamed_on(source))
            name = source_name(source)
        stretches, schema, notes = _stretches(source, options, saved, needs_labels)
        release_memory()  # the table's cells, before windows are built
        reading = make_cases(stretches, schema, name)
        reading.notes[:0] = notes
        reading.check()
        if saved and not options.channels:
            reading = reading.with_channels(saved.channel_names, saved.n_channels, "schema's")
    return reading


def _check_exists(source: str | Path) -> None:
    path = Path(source).expanduser()
    if len(path.parts) == 1 and not (path.suffix or is_pattern(str(path)) or path.exists()):
        error = unknown("file or bundled dataset", str(source), BUNDLED)
        train = str(Path("UCR", path, f"{path}_TRAIN.ts"))
        raise InputError(f"{error}\n{how_to_get(path.name, 'UCR')}\nThen give {train!r}.")


def _stretches(
    source: Source, options: ReadOptions, saved: Schema | None, needs_labels: bool
) -> tuple[Stretches, Schema, list[str]]:
    if saved and not isinstance(source, pd.DataFrame):
        suffix = split_name(str(source))[1]
        options = replace(
            options,
            sheet=options.sheet or (saved.sheet if suffix == ".xlsx" else None),
            time_axis=options.time_axis or (saved.time_axis if suffix in ARRAYS else None),
        )
    is_label_given = options.label is not None
    table, options = gather(source, options, with_labels=needs_labels or saved is None)
    notes: list[str] = []
    if saved:
        if saved.label in table.joined and not is_label_given:  # a second file may offer several
            options = replace(options, label=saved.label)
        schema = match_schema(table, saved, options, needs_labels)
    else:
        schema, notes = infer(table, options, needs_labels)
    stretches = assemble(table, schema)
    if saved is None and options.na is None:
        ask_about_codes(stretches.values)
    return stretches, schema, [*table.notes, *notes]

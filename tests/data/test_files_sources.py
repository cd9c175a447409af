"""Folders, zips, paths with fields, second files, and the formats of arrays and sound."""

import gzip
import shutil
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat, wavfile

from tsclab.data.files import from_arrays, limits, load, read, read_by
from tsclab.data.files.questions import Question
from tsclab.errors import InputError

X = np.random.default_rng(0).normal(size=(12, 2, 20)).round(3)
Y = np.repeat(["run", "walk"], 6)
SUBJECTS = np.tile(["1", "2", "3"], 4)


def case(i, **columns):
    return pd.DataFrame({"x": X[i, 0], "y": X[i, 1]} | columns).to_csv(index=False)


def long():
    rows = {"series_id": np.repeat(range(12), 20), "time": np.tile(range(20), 12)}
    return pd.DataFrame(rows | {"x": X[:, 0].ravel(), "y": X[:, 1].ravel()})


def matrix(values):
    return pd.DataFrame(values).to_csv(index=False, header=False, sep=" ")


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, text in files.items():
            (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "data" / name).write_text(text)
        return tmp_path / "data"

    return write


def assert_cases(data, groups=None):
    assert_array_equal(data.X, X)
    assert_array_equal(data.y, Y)
    assert_array_equal(data.groups, groups)


ABOUT = pd.DataFrame({"series_id": range(12), "group_id": SUBJECTS, "surface": Y})
LAYOUTS = {
    "folder per class": {f"{Y[i]}/{i}.csv": case(i) for i in range(12)} | {"README.txt": "Hello"},
    "class in the name": {f"{Y[i]}_{i}.csv": case(i) for i in range(12)},
    "class in the file": {f"take{i}.csv": case(i, label=Y[i]) for i in range(12)},
    "no headers": {f"{Y[i]}/{i}.txt": matrix(X[i].T) for i in range(12)},
    "columns in any order": {
        f"{Y[i]}/{i}.csv": pd.DataFrame({"Y": X[i, 1], "X": X[i, 0]}).to_csv(index=False)
        if i % 2
        else case(i)
        for i in range(12)
    },
    "file per class": {
        f"{name}.csv": "x,y\n" + "\n".join(case(i)[4:] for i in np.flatnonzero(name == Y))
        for name in ("run", "walk")
    },
    "labels by file name": {f"r{i}.csv": case(i) for i in range(12)}
    | {"labels.csv": "file,activity\n" + "".join(f"r{i}.csv,{Y[i]}\n" for i in range(11, -1, -1))},
    "labels by number": {f"RSS_{i:03}.csv": case(i) for i in range(12)}
    | {"target.csv": "#sequence_ID, kind\n" + "".join(f"{i},{Y[i]}\n" for i in range(11, -1, -1))},
    "labels by row": {"X.csv": long().to_csv(index=False), "y.csv": "\n".join(Y)},
    "file per channel": {"acc_x.txt": matrix(X[:, 0]), "acc_y.txt": matrix(X[:, 1])}
    | {"y.txt": "\n".join(Y)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_folder_and_its_zip_are_read_without_options(folder, layout, tmp_path):
    path = folder(LAYOUTS[layout])
    assert_cases(load(path))
    assert_cases(load(shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "data")))


def test_each_field_of_a_path_is_a_column(folder, tmp_path):
    path = folder({f"{Y[i]}/v{i:02}-u{SUBJECTS[i]}.csv": case(i) for i in range(12)})
    packed = shutil.make_archive(tmp_path / "packed", "zip", path)
    for root in (path, packed):
        assert_cases(load(f"{root}/{{label}}/v*-u{{subject}}.csv"), SUBJECTS)
    data = load(path / "{kind of move}/v{id}-*.csv", label="kind of move")
    assert_cases(data)
    assert data.ids.tolist() == [f"{i:02}" for i in range(12)]
    with pytest.raises(InputError, match="No file fits"):
        load(path / "{label}/*.tsv")


def test_folders_named_train_and_test_give_the_split_and_subjects_the_groups(folder):
    names = (f"{'train' if i % 6 < 4 else 'test'}/s{SUBJECTS[i]}/{Y[i]}_{i}.csv" for i in range(12))
    data = load(folder({name: case(i) for i, name in enumerate(names)}))
    order = [int(name.split("_")[1][:-4]) for name in data.ids]
    assert_array_equal(data.X, X[order])
    assert_array_equal(data.y, Y[order])
    assert_array_equal(data.groups, np.char.add("s", SUBJECTS[order]))
    assert_array_equal(data.is_test, np.array(order) % 6 >= 4)


def test_file_names_are_not_taken_for_classes_where_a_column_might_hold_them(folder):
    path = folder({f"{name}.csv": case(i, state=Y[i]) for i, name in enumerate("abcdefghijkl")})
    with pytest.raises(Question) as asked:
        load(path)
    assert_cases(load(path, **asked.value.choices[0].options))


def test_a_second_file_is_joined_by_id_in_any_order(folder):
    path = folder({"a.csv": long().to_csv(index=False), "b.csv": ABOUT[::-1].to_csv(index=False)})
    assert_cases(load(path / "a.csv", labels=path / "b.csv"), SUBJECTS)
    assert_cases(load(path, labels=path / "b.csv", label="surface", group="none"))
    assert_cases(
        load(long(), labels=ABOUT.drop(columns="group_id"), group=path / "b.csv"), SUBJECTS
    )


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (ABOUT.drop(index=5), "no row for 'series_id' = '5'"),
        (pd.concat([ABOUT, ABOUT[:1].assign(surface="walk")]), "another 'surface'"),
        (ABOUT[["surface"]][1:], "It has 11 rows, but the data has 240"),
        (ABOUT.assign(floor=Y[::-1]), "which of"),
    ],
)
def test_a_second_file_that_does_not_fit_is_refused(labels, message):
    with pytest.raises(InputError, match=message):
        load(long(), labels=labels)


def test_test_cases_have_their_own_second_files(folder):
    sides = {"train": slice(0, 12, 2), "test": slice(1, 12, 2)}
    files = {f"X_{side}.txt": matrix(X[rows, 0]) for side, rows in sides.items()}
    files |= {"y_train.txt": "\n".join(Y[::2]), "y_test.txt": "\n".join(Y[::-2])}
    path = folder(files)
    by_options = load(path / "X_{split}.txt", labels=path / "y_{split}.txt")
    for data in (load(path), by_options):
        assert_array_equal(data.X[data.is_test, 0], X[1::2, 0])
        assert_array_equal(data.y[data.is_test], Y[::-2])


def test_test_cases_never_take_the_labels_of_training_cases_with_their_ids():
    with pytest.raises(InputError, match=r"Write \{split\}"):
        load(long(), labels=ABOUT, test=long().assign(x=0.5))


def test_the_other_columns_of_a_second_file_may_be_subjects_and_a_schema_finds_them_again():
    about = ABOUT.rename(columns={"group_id": "driver"}).assign(target=(Y == "run") * 1)
    data = load(long(), labels=about, label="surface")
    assert_cases(data, SUBJECTS)
    assert_cases(load(long(), labels=about, schema=data.schema), SUBJECTS)


def test_numbered_columns_of_a_second_file_are_no_signal():
    about = pd.DataFrame(X[:, 1]).add_prefix("score").assign(label=Y)
    assert_array_equal(load(pd.DataFrame(X[:, 0]).add_prefix("t"), labels=about).X, X[:, :1])


def test_files_of_channels_are_read_by_their_schema_without_labels(folder):
    path = folder(LAYOUTS["file per channel"])
    schema = load(path).schema
    (path / "y.txt").unlink()
    assert_array_equal(read_by(schema, path).X, X)


def test_channels_that_never_meet_in_a_case_are_refused(folder):
    path = folder({f"{Y[i]}/{kind}_{i}.csv": case(i) for i in range(12) for kind in ("ab", "cd")})
    with pytest.raises(InputError, match="No case has rows of more than one 'stem'"):
        load(path, label="folder", stacked="stem")
    assert load(path / "{label}/{channel}_{id}.csv").shape == (12, 4, 20)


@pytest.mark.parametrize("separator", ",;\t| ")
def test_a_second_file_may_have_every_cell_in_quotes(folder, separator):
    text = ABOUT[["series_id", "surface"]][::-1].to_csv(index=False, sep=separator, quoting=1)
    assert_cases(load(long(), labels=folder({"y.csv": text}) / "y.csv"))


def test_labels_may_be_a_series_as_pandas_saves_it(folder):
    path = folder({"a.csv": long().to_csv(index=False), "y.csv": pd.Series(Y)[::-1].to_csv()})
    assert_cases(load(path))


def test_a_table_of_features_beside_the_files_of_channels_is_no_channel(folder):
    path = folder(LAYOUTS["file per channel"] | {"features.txt": matrix(X[:, 0, :7])})
    with pytest.raises(InputError, match="differ in their columns"):
        load(path)
    assert_cases(load(path / "acc_{channel}.txt", labels=path / "y.txt"))


def test_a_path_takes_a_suffix_in_any_letter_case_and_a_folder_skips_empty_files(folder):
    files = {f"{Y[i]}/{i}.{'CSV' if i < 6 else 'csv'}": case(i) for i in range(12)}
    assert_cases(load(folder(files) / "{label}/*.csv"))
    assert_cases(load(folder({"run/annotation.csv": ""})))


def test_folders_without_a_role_get_a_question(folder):
    path = folder({f"0{SUBJECTS[i]}/{i}.csv": case(i, label=Y[i]) for i in range(12)})
    with pytest.raises(Question, match="what the folders '01', '02', '03'") as asked:
        load(path)
    grouped, plain = (load(path, **choice.options) for choice in asked.value.choices)
    assert grouped.groups.tolist() == [name[:2] for name in grouped.ids]
    assert plain.groups is None


@pytest.mark.parametrize(
    "name", ["U{subject}/{label}_U{subject}_R{i}.csv", "{label}.{i}k{subject}f.csv"]
)
def test_a_name_that_holds_more_than_the_class_is_not_taken_for_it(folder, name):
    path = folder({name.format(label=Y[i], subject=SUBJECTS[i], i=i): case(i) for i in range(12)})
    with pytest.raises(Question, match=r"write \{label\} for it") as asked:
        load(path)
    assert {"label": "stem"} not in [choice.options for choice in asked.value.choices]


def test_a_file_of_one_column_has_no_labels_in_it(folder):
    path = folder({f"{Y[i][0].upper()}{i:03}.txt": matrix(X[i, 0] // 0.5) for i in range(12)})
    assert load(path / "{label}???.txt").class_counts == {"R": 6, "W": 6}
    with pytest.raises(Question, match="where its labels are"):
        load(folder({f"R{i}.txt": matrix(X[0, 0] // 0.5) for i in range(100, 112)}))


def test_a_column_that_some_files_lack_is_left_out_or_asked_about(folder):
    files = LAYOUTS["folder per class"]
    assert_cases(load(folder(files | {"run/0.csv": case(0, index=range(20))})))
    path = folder({"run/0.csv": case(0, z=X[1, 0])})
    with pytest.raises(Question, match="has no column 'z'") as asked:
        load(path)
    assert_cases(load(path, **asked.value.choices[0].options))


def test_a_bad_cell_among_many_files_is_named_by_file_and_line(folder):
    files = LAYOUTS["folder per class"] | {"walk/7.csv": case(7) + "\n1,oops\n"}
    with pytest.raises(InputError, match=r"Line 23 of walk/7\.csv, column 'y': 'oops'"):
        load(folder(files))
    with pytest.raises(InputError, match=r"walk/7\.csv has no column 'y'"):
        load(folder({"walk/7.csv": "x\n1\n2\n"}))


def test_archives_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "1,2\n" * 300)
    (tmp_path / "big.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 300))
    for name in ("big.zip", "big.csv.gz"):
        with pytest.raises(InputError, match="unpacked, and the limit"):
            load(tmp_path / name)


def test_lists_in_a_parquet_file_are_counted_from_its_metadata(tmp_path, monkeypatch):
    pd.DataFrame({"x": list(X[:, 0]), "label": Y}).to_parquet(tmp_path / "p.parquet")
    monkeypatch.setattr(limits, "MAX_VALUES", 200)
    monkeypatch.delattr("pyarrow.parquet.ParquetFile.read")
    with pytest.raises(InputError, match="240 values"):
        load(tmp_path / "p.parquet")


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zip"])
def test_text_may_be_compressed(tmp_path, suffix):
    long().assign(label=np.repeat(Y, 20)).to_csv(tmp_path / f"p.csv{suffix}", index=False)
    assert_cases(load(tmp_path / f"p.csv{suffix}"))


@pytest.mark.parametrize("save", [lambda path, a: np.savez(path, **a), savemat], ids=["npz", "mat"])
def test_named_arrays_give_labels_groups_and_a_split(tmp_path, save, request):
    path = tmp_path / f"p.{request.node.callspec.id}"
    codes = (Y == "walk") * 1
    save(path, {"data": X, "labels": np.eye(2)[codes], "subject": SUBJECTS})
    data = load(path)
    assert_array_equal(data.X, X)
    assert_array_equal(data.y, codes)
    assert_array_equal(data.groups, SUBJECTS)
    save(path, {"X_train": X[2:], "y_train": Y[2:], "X_test": X[:2], "y_test": Y[:2]})
    data = load(path)
    assert_array_equal(data.X[data.is_test], X[:2])
    assert_array_equal(data.y[~data.is_test], Y[2:])


def test_matlab_cases_may_be_cells_or_run_along_the_last_axis(tmp_path):
    cells = np.empty(12, dtype=object)
    cells[:] = [case.T for case in X]
    for series in (cells, np.moveaxis(X, 0, -1)):
        savemat(tmp_path / "p.mat", {"X": series, "y": Y})
        assert_cases(load(tmp_path / "p.mat"))


def test_an_array_with_its_channels_last_gets_a_question(tmp_path):
    np.save(tmp_path / "Demo_X.npy", X.swapaxes(1, 2))
    np.save(tmp_path / "Demo_y.npy", Y)
    for make in (
        lambda **o: load(tmp_path, **o),
        lambda **o: from_arrays(X.swapaxes(1, 2), Y, **o),
    ):
        with pytest.raises(Question, match="2 channels of 20 points"):
            make()
        assert_cases(make(time_axis=1))
        assert make(time_axis=2).shape == (12, 20, 2)


@pytest.mark.parametrize("repeats", [1, 20])
def test_the_rows_of_a_matrix_per_file_may_be_channels(tmp_path, repeats):
    for i in range(12):
        np.save(tmp_path / f"{Y[i]}_{i}.npy", np.tile(X[i], repeats))
    with pytest.raises(Question, match="what a row is") as asked:
        load(tmp_path)
    assert_array_equal(load(tmp_path, **asked.value.choices[-1].options).X, np.tile(X, repeats))


def test_a_matlab_file_per_class_has_a_variable_per_sensor(tmp_path):
    for number, name in ((118, "run"), (105, "walk")):
        signal = np.hstack(X[name == Y])
        sensors = {
            f"X{number}_DE_time": signal[0, :, None],
            f"X{number}_FE_time": signal[1, :, None],
        }
        savemat(tmp_path / f"{name}-0.mat", sensors | {f"X{number}RPM": 1796})
    assert read(tmp_path / "run-0.mat").X.shape == (1, 2, 120)
    with pytest.raises(Question, match="continuous recording"):
        load(tmp_path)
    data = load(tmp_path, window=20)
    assert_cases(data)
    assert data.channels == ("DE_time", "FE_time")


def test_sounds_of_any_depth_and_rate_come_out_alike(tmp_path):
    for name, rate, kind, scale in [("a", 8000, np.int16, 2**15), ("b", 16000, np.float32, 1)]:
        tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate // 10) / rate)
        (tmp_path / name).mkdir()
        for number in range(4):
            wavfile.write(tmp_path / name / f"{number}.wav", rate, (scale * tone).astype(kind))
    data = load(tmp_path)
    assert (data.shape, data.rate) == ((8, 1, 800), 8000)
    assert_allclose(data.X[4, 0, 20:-20], data.X[0, 0, 20:-20], atol=0.002)


def test_a_workbook_may_have_a_sheet_per_case(tmp_path):
    with pd.ExcelWriter(tmp_path / "p.xlsx") as book:
        for i in range(12):
            pd.DataFrame(X[i].T, columns=["x", "y"]).to_excel(book, sheet_name=f"{Y[i]} {i}")
    assert_cases(load(tmp_path / "p.xlsx"))
    assert_cases(load(tmp_path / "p.xlsx", sheet="{label} *"))


def test_merged_labels_are_filled_down_and_an_uncalculated_formula_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in [["label", "t0", "t1"], ["a", 1, 2], [None, 3, 4], ["b", 5, 6]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "p.xlsx")
    assert load(tmp_path / "p.xlsx").y.tolist() == ["a", "a", "b"]
    book.active["B3"] = "=B2*3"
    book.save(tmp_path / "p.xlsx")
    with pytest.raises(InputError, match=r"Cell B3 .* formula without a stored value"):
        load(tmp_path / "p.xlsx")

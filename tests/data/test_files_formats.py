"""Each file format, arrays, saving, and the limits."""

import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tsclab.data.dataset import Dataset
from tsclab.data.files import BUNDLED, from_arrays, limits, load, overview, save
from tsclab.data.files.sources.finding import bundled_file
from tsclab.errors import InputError

NAN = np.nan
TAGS = (
    "@problemName p\n@timeStamps false\n@missing false\n@equalLength true\n@classLabel true a b\n"
)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def assert_same(found, expected):
    assert type(found.X) is type(expected.X)
    for one, other in zip(found.X, expected.X, strict=True):
        assert_array_equal(one, other, strict=True)
    for name in ("y", "groups", "is_test"):
        assert_array_equal(getattr(found, name), getattr(expected, name))


@pytest.mark.parametrize("recase", [str, str.lower, str.upper])
def test_ts_tags_are_read_in_any_letter_case(write, recase):
    data = load(write("p.ts", recase(TAGS + "@data\n") + "1,2,3:a\n4,5,6:b\n"))
    assert data.X.tolist() == [[[1, 2, 3]], [[4, 5, 6]]]
    assert data.y.tolist() == ["a", "b"]


def test_ts_time_stamps_order_the_readings_and_align_the_channels(write):
    rows = (
        "(2020-01-01 00:20:00,2.5),(2020-01-01 00:10:00,1.5):(2020-01-01 00:20:00,7):a\n"
        "(2020-01-02 00:00:00,4),(2020-01-01 23:50:00,3):(2020-01-01 23:50:00,8):b\n"
    )
    data = load(write("p.ts", "@timeStamps true\n@classLabel true a b\n@data\n" + rows))
    assert_array_equal(data.X, [[[1.5, 2.5], [NAN, 7]], [[3, 4], [8, NAN]]])


def test_ts_rows_overrule_the_header_and_a_note_names_the_line(write):
    data = load(write("p.ts", TAGS + "@data\n1,2,3:a\n4,5:b\n6,?,8:b\n"))
    assert data.lengths.tolist() == [3, 2, 3]
    assert np.isnan(data.X[2][0, 1])
    assert [note[:20] for note in data.notes] == ["Line 8 has another l", "Line 9 has a gap, th"]


def test_ucr_padding_is_not_a_gap(write):
    data = load(write("u.tsv", "1\t1\t2\t3\t4\t5\n2\t1\t2\t3\tNaN\tNaN\n1\t1\tNaN\t3\t4\t5\n"))
    assert data.lengths.tolist() == [5, 3, 5]
    assert overview(data).startswith("u: 3 cases, 1 channel, lengths 3 to 5, 1 gap in 1 case\n")


@pytest.mark.parametrize("separator", [" ", "   ", ",", "\t"])
def test_ucr_rows_may_differ_in_length(write, separator):
    data = load(write("u.txt", "1 0.5 2\n-1 7 8 9\n".replace(" ", separator)))
    assert [case.tolist() for case in data.X] == [[[0.5, 2]], [[7, 8, 9]]]


@pytest.mark.parametrize(
    ("name", "suffix"), [("BasicMotions", ".arff"), ("GunPoint", ".arff"), ("GunPoint", ".tsv")]
)
def test_arff_and_ucr_files_equal_the_same_data_as_ts(name, suffix):
    path = bundled_file(name, "TRAIN")
    found, expected = (load(each, test="none") for each in (path.with_suffix(suffix), path))
    np.testing.assert_allclose(found.X, expected.X, atol=1e-6)
    assert_array_equal(found.y, expected.y)


def test_flat_arff_takes_quotes_comments_and_gaps(write):
    header = "% é\n@RELATION r\n@ATTRIBUTE 't 1' REAL\n@attribute 't 2' real\n@attribute k string\n"
    data = load(write("r.arff", header + "@DATA\n?,2,'é, b'\n% skipped\n3,4,c\n"))
    assert_array_equal(data.X, [[[NAN, 2]], [[3, 4]]])
    assert data.y.tolist() == ["é, b", "c"]


@pytest.mark.parametrize("name", ["ItalyPowerDemand", "JapaneseVowels"])
def test_bundled_data_equals_what_aeon_reads(name):
    from aeon.datasets import load_from_ts_file

    data = load(name.lower())
    for part, rows in [("TRAIN", ~data.is_test), ("TEST", data.is_test)]:
        X, y = load_from_ts_file(str(bundled_file(name, part)))
        assert_array_equal(data.y[rows], y)
        assert_array_equal(np.hstack([data.X[i] for i in np.flatnonzero(rows)]), np.hstack(X))


def test_every_bundled_name_loads_with_its_split_and_without_importing_aeon():
    code = (
        "import sys; from tsclab.data.files import BUNDLED, load\n"
        "print(sum(load(name).is_test.any() for name in BUNDLED), 'aeon' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == [str(len(BUNDLED)), "False"]


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("p.ts", "@classLabel true\n@data\n", "1,2:{}\n"),
        ("p.tsv", "", "{}\t1\t2\n"),
        ("p.csv", "t0,t1,label\n", "1,2,{}\n"),
    ],
)
@pytest.mark.parametrize("labels", ["Walk walk Run", "-1 1 10", "01 02 1e3", "None NA null"])
def test_labels_are_kept_as_written(write, name, header, row, labels):
    data = load(write(name, header + "".join(map(row.format, labels.split()))))
    assert data.y.tolist() == labels.split()
    assert any("'Walk', 'walk'" in note for note in data.notes) == ("Walk" in labels)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.ts", "@classLabel false\n@data\n1,2\n", "unlabelled"),
        ("p.ts", "@targetLabel true\n@data\n1,2:0.5\n", "unlabelled"),
        ("p.ts", TAGS + "@data\n1,2:3,4:a\n1,2:3,4\n", "Line 8 has no label"),
        ("p.ts", TAGS + "@data\n1,2:3,4:a\n1,2:b\n", "has 1 channels"),
        ("p.ts", TAGS + "@data\n1,x:a\n", "Line 7: 'x' is not a number"),
        ("p.ts", TAGS + "@data\n(0,1),(0,2):a\n", "same time"),
        ("p.ts", TAGS + "@data\n", "no cases"),
        ("p.tsv", "1\t1\tinf\n2\t3\t4\n", "infinity"),
        ("p.arff", "@attribute a real\n@data\n{0 1}\n", "sparse"),
        ("p.csv", "", "empty"),
        ("p.xlsx", "text", "damaged"),
        ("p.npz", "text", "damaged"),
        ("p.parquet", "text", "damaged"),
        ("p.pkl", "text", "Unknown file type '.pkl'"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(write, name, text, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load(write(name, text))


def test_a_file_with_one_class_is_refused(write):
    with pytest.raises(InputError, match="only one class to train on, 'a'"):
        load(write("p.ts", TAGS + "@data\n1,2:a\n3,4:a\n"))


def test_a_misspelt_bundled_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'GunPoint'"):
        load("GunPont")


def test_text_that_is_not_utf8_is_refused(tmp_path):
    (tmp_path / "p.csv").write_text("label,t0\né,1\nb,2\n", encoding="latin-1")
    with pytest.raises(InputError, match="UTF-8"):
        load(tmp_path / "p.csv")


def test_npz_objects_are_never_unpickled(tmp_path):
    np.savez(tmp_path / "p.npz", X=np.ones((2, 3)), y=np.array(["a", "b"], dtype=object))
    with pytest.raises(InputError, match="never unpickled"):
        load(tmp_path / "p.npz")


def test_a_workbook_is_read_from_the_sheet_with_labels(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "p.xlsx"
    book.active.append(["Measured in March"])
    for row in [["Trials"], [], ["Class", 0, 0.5], [1, 0.1, 2], [2, 3, 1 / 3]]:
        (book["one"] if "one" in book else book.create_sheet("one")).append(row)
    book.save(path)
    assert_same(load(path), Dataset(np.array([[[0.1, 2]], [[3, 1 / 3]]]), np.array(["1", "2"])))
    book.copy_worksheet(book["one"])["B4"] = 9
    book.save(path)
    with pytest.raises(InputError, match='sheet="one"'):
        load(path)
    assert load(path, sheet="one Copy").X[0, 0, 0] == 9


def test_files_past_the_limits_are_refused_before_they_are_parsed(tmp_path, monkeypatch, write):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD100000"] = 1
    book.save(tmp_path / "corner.xlsx")
    with pytest.raises(InputError, match="1,638,400,000 cells"):
        load(tmp_path / "corner.xlsx")
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="on disk"):
        load(write("big.csv", "x" * 1001))
    with zipfile.ZipFile(tmp_path / "big.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("X.npy", bytes(5000))
    with pytest.raises(InputError, match="unpacked"):
        load(tmp_path / "big.npz")


@pytest.mark.parametrize("suffix", [".ts", ".csv", ".npz", ".parquet"])
@pytest.mark.parametrize("seed", range(8))
def test_saved_data_loads_back_exactly(tmp_path, suffix, seed):
    rng = np.random.default_rng(seed)
    is_ragged, n_channels, has_gaps = seed & 1, 1 + (seed & 2), seed & 4
    X = [rng.normal(size=(n_channels, 9 - is_ragged * (i % 5))) for i in range(12)]
    for case in X:
        case *= 10.0 ** rng.integers(-30, 30)
        case[:, 1:][has_gaps * rng.random(case[:, 1:].shape) > 3] = NAN
    data = Dataset(
        X if is_ragged else np.array(X),
        np.array(["Walk up", "01", "=1+1"] * 4),
        groups=np.repeat(["s1", "02", "é"], 4) if seed % 3 else None,
        is_test=np.arange(12) >= 8 if seed % 2 else None,
    )
    save(data, tmp_path / "new" / f"p{suffix}")
    assert_same(load(tmp_path / "new" / f"p{suffix}"), data)


def test_aeon_reads_a_saved_ts_file(tmp_path):
    from aeon.datasets import load_from_ts_file

    data = from_arrays(np.arange(24).reshape(4, 2, 3) / 7, list("abab"), groups=[1, 1, 2, 2])
    save(data, tmp_path / "p.ts")
    X, y = load_from_ts_file(str(tmp_path / "p.ts"))
    assert_array_equal(X, data.X)
    assert_array_equal(y, data.y)


def test_every_layout_of_arrays_gives_the_same_dataset():
    X = np.arange(12).reshape(2, 2, 3)
    nested = pd.DataFrame([[pd.Series(channel) for channel in case] for case in X])
    tables = [pd.DataFrame(case.T) for case in X]
    for form in (X, X.astype(np.float32), list(X), X.tolist(), nested, tables):
        assert_same(from_arrays(form, pd.Series([3, 5])), Dataset(X * 1.0, np.array([3, 5])))
    for form in (X[:, 0], list(X[:, 0]), pd.read_csv(io.StringIO("a,b,c\n0,1,2\n6,7,8"))):
        assert_same(
            from_arrays(form, [["a"], ["b"]]), Dataset(X[:, :1] * 1.0, np.array(["a", "b"]))
        )
    assert from_arrays([[1, 2, NAN], [1, NAN, 3], [4]], list("aba")).lengths.tolist() == [2, 3, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1], [2]], [0, 0]), "only one class"),
        (([[1], [np.inf]], [0, 1]), "Case 2 .* infinity"),
        (([[1], [NAN]], [0, 1]), "Case 2 .* only gaps"),
        (([[1], [2]], [0, 1, 0]), "2 series but 3 labels"),
        (([[1], [2]], [0, 1], [7]), "2 series but 1 groups"),
        (([[1], [2]], [0, None]), "Case 2 has no label"),
        (([[1], [2]], np.ones((2, 2))), "one label per case"),
        (([["a"], ["b"]], [0, 1]), "real numbers"),
        ((np.ones((2, 2)) * 1j, [0, 1]), "real numbers"),
        ((np.ones(2), [0, 1]), "shape"),
        (([], []), "no cases"),
    ],
)
def test_bad_arrays_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        from_arrays(*arguments)


def test_the_overview_counts_classes_groups_and_the_split():
    is_test = np.array([False, False, True])
    data = Dataset(np.ones((3, 2, 1500)), np.array(list("aba")), np.array([1, 1, 2]), is_test)
    assert overview(data).splitlines() == [
        "data: 3 cases, 2 channels, length 1,500, no gaps",
        "2 classes: a (2), b (1)",
        "2 groups of 1 to 2 cases",
        "Given split: 2 for training, 1 for testing",
    ]


def test_arff_follows_wekas_rules_for_quotes_comments_and_separators(write):
    header = "@attribute t0 real\n@attribute t1 real\n@attribute k {a, 'a b', \"It's\"}\n@data\n"
    rows = "1,2,a % recheck\n3\t4\t'a b'\n5, 6, \"a b\"\n7,8,'It\\'s'\n"
    data = load(write("p.arff", header + rows))
    assert data.y.tolist() == ["a", "a b", "a b", "It's"]
    assert data.X.ravel().tolist() == list(range(1, 9))
    with pytest.raises(InputError, match="Line 9 has 'k' = 'A', but the attribute declares"):
        load(write("p.arff", header + rows + "1,2,A\n"))


def test_arff_dates_are_read_in_their_declared_format(write):
    header = "@attribute id real\n@attribute time date 'dd/MM/yyyy'\n@attribute x real\n"
    rows = "1,01/02/2024,2,a\n1,02/01/2024,1,a\n2,01/02/2024,4,b\n2,02/01/2024,3,b\n"
    data = load(write("p.arff", f"{header}@attribute class {{a,b}}\n@data\n{rows}"))
    assert data.X.ravel().tolist() == [1, 2, 3, 4]


def test_an_archive_file_needs_no_suffix(write):
    assert load(write("Demo_TRAIN", "1,0.5,2\n2,7,8\n")).X.tolist() == [[[0.5, 2]], [[7, 8]]]

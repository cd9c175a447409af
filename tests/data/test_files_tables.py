"""Wide and long tables: which column is what, and how the text is written."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from tsclab.data.files import from_arrays, load
from tsclab.data.files.questions import Question
from tsclab.errors import InputError

NAN = np.nan
X = np.random.default_rng(0).normal(size=(12, 2, 11)).round(3)
Y = np.repeat(["run", "walk"], 6)
SUBJECTS = np.tile(["ann", "bob", "cy"], 4)
SMALL = "id,label,t0,t1,t2\n1,a,1.5,-2,3\n2,b,4,5.25,6\n"


def wide(**columns):
    return (
        pd.DataFrame(columns)
        .join(pd.DataFrame(X[:, 0]).add_prefix("t"), how="right")
        .assign(label=Y)
    )


def long(**per_case):
    about = pd.DataFrame({"id": range(12), "label": Y} | per_case)
    rows = about.loc[about.index.repeat(11)].reset_index(drop=True)
    return rows.assign(time=np.tile(range(11), 12), x=X[:, 0].ravel(), y=X[:, 1].ravel())


@pytest.fixture
def read(tmp_path):
    def read(content, name="p.csv", **options):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / name).write_bytes(text.encode())
        return load(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "\r"),
        SMALL.replace(",", "\t"),
        SMALL.replace(",", "  "),
        SMALL.replace(",", ", "),
        SMALL.replace(",", ";").replace(".", ","),
        SMALL.replace("\n", ",\n") + ",,,,\n  \n",
        SMALL.replace("id,label", "ID, Class ").replace("-", "\N{MINUS SIGN}"),
        'Trials, March\nLabel,"by hand"\n\n' + SMALL,
        "t2,t1,label,t0,remark\n3,-2,a,1.5,fine\n6,5.25,b,4,\n",
        ",0,1,2,target\n0,1.5,-2,3,a\n1,4,5.25,6,b\n",
        "label,2024-02-01,2024-01-31,2024-02-02\na,-2,1.5,3\nb,5.25,4,6\n",
        "id,label,jan,feb,mar\n1,a,1.5,-2,3\n2,b,4,5.25,6\n",
        "label,08:45,09:00,09:15\na,1.5,-2,3\nb,4,5.25,6\n",
        "label,weight,0 min,5 min,10 min\na,70.5,1.5,-2,3\nb,81.5,4,5.25,6\n",
        "label,-0.1,0,0.1\na,1.5,-2,3\nb,4,5.25,6\n",
    ],
)
def test_the_way_a_table_is_written_does_not_change_its_data(read, text):
    data = read(text)
    assert data.X.tolist() == [[[1.5, -2, 3]], [[4, 5.25, 6]]]
    assert data.y.tolist() == ["a", "b"]


@pytest.mark.parametrize("name", ["id", "", "Unnamed: 0", "row", "Index", "sample_id", "n"])
def test_a_row_number_is_never_signal(read, name):
    assert_array_equal(read(wide(**{name: range(12)})).X, X[:, :1])
    rows = long()
    rows.insert(0, name.replace("id", "row_id"), range(len(rows)))
    assert_array_equal(read(rows).X, X)


def test_a_row_number_is_not_signal_even_when_named_like_it(read):
    table = wide(n=range(12)).set_axis([*(f"V{i}" for i in range(12)), "label"], axis=1)
    assert_array_equal(read(table).X, X[:, :1])
    assert_array_equal(read(table.to_csv(index=False, header=False), label="last").X, X[:, :1])


@pytest.mark.parametrize("pattern", ["{letter}_{time}", "ch{channel}_t{time}"])
def test_wide_columns_are_sorted_into_channels_and_times(read, pattern):
    columns = {
        pattern.format(letter="xy"[channel], channel=channel, time=time): X[:, channel, time]
        for time in sorted(range(11), key=str)
        for channel in range(2)
    }
    assert_array_equal(read(pd.DataFrame(columns).assign(label=Y)).X, X)


@pytest.mark.parametrize(
    "written",
    [None, "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S+01:00", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p"],
)
def test_long_rows_in_any_order_give_the_data_of_the_sorted_file(read, written):
    rows = long()
    if written:
        stamps = pd.Timestamp("2024-01-31 23:55") + pd.to_timedelta(rows["time"], unit="min")
        rows["time"] = stamps.dt.strftime(written)
    for data in (read(rows), read(rows.sample(frac=1, random_state=1)), load(rows[::-1])):
        assert_array_equal(data.X, X)
        assert_array_equal(data.y, Y)


def test_a_time_of_day_takes_its_day_from_the_date_column(read):
    rows = ["1,a,2024-01-02,00:00,2", "1,a,2024-01-01,23:59,1"]
    data = read("\n".join(["id,label,date,time,x", *rows, "2,b,2024-01-01,9:00,3"]))
    assert data.X[0].tolist() == [[1, 2]]


def test_a_skipped_step_of_a_regular_clock_is_a_gap(read):
    expected = X.copy()
    expected[0, :, 4] = NAN
    assert_array_equal(read(long().drop(index=4)).X, expected)
    uneven = read(long().assign(time=lambda rows: rows["time"] ** 1.5))
    assert_array_equal(uneven.X, X)
    assert any("unevenly" in note for note in uneven.notes)


@pytest.mark.parametrize("layout", [wide, long])
@pytest.mark.parametrize(
    ("name", "values"),
    [("Subject ID", SUBJECTS), ("driver", SUBJECTS), ("cow", np.tile([7, 8, 9], 4))],
)
def test_a_subject_is_grouped_by_and_is_never_signal(read, layout, name, values):
    data = read(layout(**{name: values}))
    assert_array_equal(data.groups.astype(str), values.astype(str))
    assert any(repr(name) in note and "group to none" in note for note in data.notes)
    ungrouped = read(layout(**{name: values}), group="none")
    assert ungrouped.groups is None
    assert_array_equal(ungrouped.X, read(layout()).X)


def test_a_column_that_restates_the_label_is_neither_group_nor_channel(read):
    data = read(long(group=Y, code=(Y == "run") * 1))
    assert data.groups is None
    assert_array_equal(data.X, X)


def test_trials_that_start_again_for_each_subject_are_separate_cases(read):
    rows = long(subject=np.repeat(["ann", "bob", "cy"], 4), id=np.tile(range(4), 3))
    assert_array_equal(read(rows.assign(time=range(132)), group="none").X, X)
    for data in (read(rows), read(rows, id="subject,id")):
        assert_array_equal(data.X, X)
        assert_array_equal(data.groups, np.repeat(["ann", "bob", "cy"], 4))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (long().rename(columns={"label": "activity"}), {"label": "activity"}),
        (long().assign(target=1), {"label": "label"}),
        (long().rename(columns={"id": "take"}), {"id": "take"}),
        (long(trial=range(12)).assign(id=range(132)), {"id": "trial"}),
        (long().drop(columns="time"), {"id": "id", "time": "none"}),
        (long(rig=SUBJECTS, site=SUBJECTS[::-1]), {"group": "rig"}),
        (
            long().rename(columns={"id": "take", "time": "tick", "x": "a1", "y": "a2"}),
            {"id": "take", "time": "tick"},
        ),
        (
            long().rename(columns={"id": "take", "time": "tick"}).assign(id=range(132)),
            {"id": "take", "time": "tick"},
        ),
    ],
)
def test_an_ambiguous_table_offers_first_the_options_that_read_it_rightly(read, table, options):
    with pytest.raises(Question) as asked:
        read(table)
    assert asked.value.choices[0].options == options
    assert_array_equal(read(table, **options).X, X)


def test_many_numbered_channels_are_not_taken_for_time_points(read):
    rows = long().join(pd.DataFrame(np.ones((132, 40))).add_prefix("ch"))
    assert read(rows).shape == (12, 42, 11)
    with pytest.raises(InputError, match="options id and time"):
        read(rows.drop(columns=["id", "time", "x", "y"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALL + "\n3,a,1,#DIV/0!,3\n", "Line 5, column 't1': '#DIV/0!' is not a number"),
        (SMALL + "3,,1,2,3\n", "Line 4 has no value for 'label'"),
        (SMALL + "3,a,1,000.5,2,3\n", "Line 4 has more cells"),
        (SMALL + "3,a,1,2,3\n" * 60 + "3,a,1,000.5,2,3\n", "Line 64 has more cells"),
        (SMALL + "Total,a,1,2,3\n", "Line 4 is a row of totals"),
        (SMALL + '3,"a,1,2,3\n', "never closed"),
        (SMALL.replace("t1", "t0"), "More than one column is named 't0'"),
        ("label;t0;t1\na;1,5;2\nb;1.234;3\n", "Line 3, column 't0': '1.234'"),
        ("label\tt0\tt1\na\t1,234\t2\nb\t999\t3\n", "decimals or thousands"),
        ("1,0.5,2\n2,3,0.5\n", "does not say where its labels are"),
        ('id,time,x,y,label\n1,0,"1,100.5",2,a\n2,0,"2,100.5",2,b\n2,1,1,1,b\n', "'1,100.5'"),
        ("id,time,x,label\n1,0,1,a\n1,1,2,b\n", "Line 3 has 'label' = 'b', but line 2"),
        ("id,time,x,label\n1,0,1,a\n1,0,2,a\n", "Line 3 has the same 'id' and 'time' as line 2"),
        ("id,time,x,label\n1,01/02/2024,1,a\n1,02/01/2024,2,a\n", "day or the month"),
        ("id,time,x,label\n1,0,1,a\n1,soon,2,a\n", "Line 3: the time 'soon'"),
    ],
)
def test_a_doubtful_cell_is_refused_by_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_test_table_is_appended_with_its_channels_matched_by_name():
    rows = long(subject=SUBJECTS)
    train, test = rows[rows["id"] < 9], rows[rows["id"] >= 9]
    data = load(train, test=test.iloc[:, ::-1])
    assert_array_equal(data.X, X)
    assert_array_equal(data.is_test, np.arange(12) >= 9)
    with pytest.raises(InputError, match="but these are 'x', 'z'"):
        load(train, test=test.rename(columns={"y": "z"}))
    with pytest.raises(InputError, match="none in common"):
        load(train, test=test.assign(label="WALK"))


def test_a_dataframe_may_keep_its_id_and_time_in_the_index():
    assert_array_equal(load(long().set_index(["id", "time"])).X, X)


def test_a_cell_may_hold_a_whole_channel(tmp_path):
    pd.DataFrame({"x": list(X[:, 0]), "y": list(X[:, 1]), "label": Y}).to_parquet(
        tmp_path / "p.parquet"
    )
    assert_array_equal(load(tmp_path / "p.parquet").X, X)
    with pytest.raises(InputError, match="one channel"):
        load(pd.DataFrame({"x": list(X), "label": Y}))


def stacked():
    return long().melt(["id", "label", "time"], var_name="kind")


def row_per_channel():
    about = {"id": np.repeat(range(12), 2), "feature": ["x", "y"] * 12, "label": np.repeat(Y, 2)}
    return pd.DataFrame(about).join(pd.DataFrame(X.reshape(24, 11)))


@pytest.mark.parametrize("table", [stacked(), row_per_channel()])
def test_a_column_may_name_the_channel_of_each_row(read, table):
    for data in (read(table), read(table.sample(frac=1, random_state=0))):
        assert_array_equal(data.X, X)
        assert data.channels == ("x", "y")
    assert_array_equal(read(table, channels="y").X, X[:, 1:])


def test_a_stacking_column_of_an_unusual_name_gets_a_question(read):
    table = stacked().rename(columns={"kind": "what"})
    with pytest.raises(Question) as asked:
        read(table)
    assert_array_equal(read(table, **asked.value.choices[0].options).X, X)


def test_a_column_named_kind_does_not_stack_rows_of_different_times_unasked(read):
    table = long().assign(kind=["u", "v"] * 66)
    with pytest.raises(Question, match="which channel") as asked:
        read(table)
    assert_array_equal(read(table, **asked.value.choices[1].options).X, X)


def test_the_option_time_does_not_make_channels_of_time_points(read):
    with pytest.raises(Question, match="time does not apply"):
        read(wide(when=range(12)), time="when")


def test_a_channel_in_two_spellings_is_refused(read):
    with pytest.raises(InputError, match="differ only in spelling"):
        read(stacked().to_csv(index=False).replace(",x,", ",X,", 1))


def test_the_number_that_is_called_time_is_time_though_there_are_more_channels(read):
    values = np.random.default_rng(0).normal(size=(12, 12, 8))
    names = [f"ch{channel}_t{time}" for channel in range(12) for time in range(8)]
    data = read(pd.DataFrame(values.reshape(12, -1), columns=names).assign(label=Y))
    assert_array_equal(data.X, values)
    assert data.channels[:2] == ("ch0", "ch1")


@pytest.mark.parametrize("names", [("NO", "T"), ("Step", "Index")])
def test_a_sensor_is_signal_though_it_is_named_like_a_row_number_or_a_time(read, names):
    data = read(long().rename(columns=dict(zip("xy", names, strict=True))))
    assert_array_equal(data.X, X)


def test_a_clock_is_never_signal(read):
    assert_array_equal(read(long().rename(columns={"time": "measurement_number"})).X, X)
    times = [np.arange(11)[::-1] + 100 * (label == "run") for label in Y]
    nested = pd.DataFrame({"timestamp": times, "x": list(X[:, 0, ::-1]), "label": Y})
    assert_array_equal(load(nested).X, X[:, :1])


def test_a_first_empty_cell_in_a_column_of_series_is_a_gap():
    data = load(pd.DataFrame({"x": [None, *X[1:, 0]], "y": list(X[:, 1]), "label": Y}))
    assert np.isnan(data.X[0, 0]).all()
    assert_array_equal(data.X[1:], X[1:])


def test_options_apply_to_a_file_without_a_header(read):
    text = wide().assign(cow=np.tile([7, 8, 9], 4)).iloc[:, [11, 12, *range(11)]]
    text = text.to_csv(index=False, header=False)
    with pytest.raises(Question) as asked:
        read(text, label="first")
    assert asked.value.choices[0].options == {"group": "2"}
    data = read(text, label="first", group=2)
    assert_array_equal(data.X, X[:, :1])
    assert set(data.groups) == {"7", "8", "9"}
    assert_array_equal(read(text, label=1, channels="4-6").X, X[:, :1, 1:4])
    with pytest.raises(InputError, match="'nosuch' is not one of the columns"):
        read(text, label="first", group="nosuch")


def test_readings_are_never_taken_for_the_labels_of_a_text_file(read):
    counts = np.random.default_rng(0).integers(0, 4, size=(12, 9))
    for values in (np.c_[counts, Y == "run"], X[:, 0]):
        with pytest.raises(InputError, match=r"where its labels are|unlabelled"):
            read(pd.DataFrame(values).to_csv(index=False, header=False, sep="\t"), "p.txt")


def test_a_header_of_numbers_is_found_and_a_second_one_refused(read):
    header, *rows = wide().iloc[:, [11, *range(11)]].to_csv(index=False).splitlines()
    header = "Roast Type," + ",".join(map(str, range(900, 911)))
    assert_array_equal(read("\n".join([header, *rows]), label="first").X, X[:, :1])
    second = "per cm," + ",".join(map(str, range(111, 100, -1)))
    with pytest.raises(InputError, match="second header"):
        read("\n".join([header, second, *rows]), label="first")


def test_units_repeated_headers_and_r_row_names_are_not_data(read):
    header, *rows = long().to_csv(index=False).splitlines()
    assert_array_equal(read("\n".join([header, ",,,g,g", *rows[:70], header, *rows[70:]])).X, X)
    numbered = (f'"{number}",{row}' for number, row in enumerate(rows, start=1))
    assert_array_equal(read("\n".join([header, *numbered])).X, X)


def test_a_label_on_a_line_of_its_own_is_named_as_the_cause(read):
    with pytest.raises(InputError, match="Line 5 holds only 'hit'"):
        read("calm\n\t1\t2\t3\n\t4\t5\t6\n\nhit\n\t1\t2\t3\n\t4\t5\t6\n", "p.txt")


def test_a_code_for_no_data_gets_a_question_that_na_settles(read):
    table = wide()
    table.loc[3, "t4"] = -9999
    with pytest.raises(Question, match="-9999 may be a code") as asked:
        read(table)
    as_gap, as_reading = (read(table, **choice.options) for choice in asked.value.choices)
    assert np.argwhere(np.isnan(as_gap.X)).tolist() == [[3, 0, 4]]
    assert as_reading.X[3, 0, 4] == -9999
    assert np.isnan(read(SMALL.replace("5.25", "ERR"), na="err").X[1, 0, 1])


def test_labels_may_be_one_hot_fractions_or_written_by_numpy(read):
    assert_array_equal(read(pd.get_dummies(wide(), columns=["label"], dtype=int)).y, Y)
    marks = wide().drop(columns="label").join(pd.get_dummies(Y, dtype=int))
    assert_array_equal(read(marks, label="run,walk").y, Y)
    assert load(wide().assign(label=(Y == "run") + 0.5)).class_counts == {"0.5": 6, "1.5": 6}
    written = wide().assign(label=(Y == "run") * 1.0).to_csv(index=False, float_format="%.18e")
    assert read(written).class_counts == {"0": 6, "1": 6}


def test_arrays_take_a_frame_indexed_by_case_and_time():
    frame = (
        long()
        .set_index(["id", "time"])
        .sample(frac=1, random_state=0)
        .sort_index(level=0, sort_remaining=False)
    )
    for labels in (frame["label"], Y):
        data = from_arrays(frame[["x", "y"]], labels)
        assert_array_equal(data.X, X)
        assert_array_equal(data.y, Y)

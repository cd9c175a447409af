"""Logs are cut into windows, on one clock, and never read as anything else."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tsclab.data.files import limits, load, read, read_by
from tsclab.data.files.questions import Question
from tsclab.errors import InputError

WALK = np.random.default_rng(0).normal(size=(3, 600)).cumsum(axis=1).round(3)


def log(**changes):
    """Three subjects walk for 130 points at 20 Hz, and then run for 70."""
    columns = {
        "subject": np.repeat(["ann", "bob", "cy"], 200),
        "label": np.tile(np.repeat(["walk", "run"], [130, 70]), 3),
        "time": np.arange(600) / 20,
    }
    frame = pd.DataFrame(columns | dict(zip("xyz", WALK, strict=True)) | changes)
    return frame.dropna(axis=1, how="all")


def cut(length, step, stretches=((0, 130), (130, 200))):
    starts = [
        subject + start
        for subject in (0, 200, 400)
        for first, last in stretches
        for start in range(first, last - length + 1, step)
    ]
    return np.array([WALK[:, start : start + length] for start in starts]), np.array(starts)


@pytest.mark.parametrize(
    ("options", "length", "step"),
    [
        ({"window": 40}, 40, 40),
        ({"window": "2s", "step": "500ms"}, 40, 10),
        ({"window": 30, "step": 45}, 30, 45),
    ],
)
def test_windows_stay_within_one_label_and_subject(options, length, step):
    data = load(log(), **options)
    X, starts = cut(length, step)
    assert_array_equal(data.X, X)
    assert_array_equal(data.y, log()["label"].to_numpy()[starts])
    assert_array_equal(data.groups, log()["subject"].to_numpy()[starts])
    assert_array_equal(data.places.recording, data.groups)
    assert_array_equal(data.places.start, starts % 200)
    assert_array_equal(data.places.stop, starts % 200 + length)
    assert (data.channels, data.rate) == (("x", "y", "z"), 20)
    assert len(set(data.ids)) == len(X)


@pytest.mark.parametrize(
    "changed",
    [
        log().sample(frac=1, random_state=0),
        log()[::-1],
        log(time=np.tile(np.arange(200) / 20, 3)).sort_values("time", kind="stable"),
        log(time=np.tile(np.r_[np.arange(130), np.arange(70)] / 20 + 1e-4, 3)),
        log(time=np.arange(600) / 20 + np.random.default_rng(1).uniform(0, 0.004, 600)),
        log(time=1_700_000_000_000_000_000 + 50_000_000 * np.arange(600)),
        log(time=pd.Timestamp("2024-01-31") + pd.to_timedelta(np.arange(600) * 50, unit="ms")),
        log(
            time=pd.Timestamp("2024-01-31") + pd.to_timedelta(np.arange(600) // 20 * 1000, "ms")
        ).assign(label=np.tile(np.repeat(["walk", "run"], [120, 80]), 3)),
        log(time=np.arange(600) * 50).rename(columns={"time": "Time (ms)"}),
        log(id=np.arange(600)),
        log(seconds_elapsed=np.arange(600) / 20 + 0.3, **{"Sample Index": np.arange(600) % 256}),
        log(time=None, Zeit=pd.date_range("2024-01-31", periods=600, freq="50ms").astype(str)),
    ],
)
def test_the_way_a_clock_is_written_does_not_change_the_windows(changed):
    data = load(changed, window="2s")
    walks = (changed["label"] == "walk").sum() // 3
    assert_array_equal(data.X, cut(40, 40, [(0, walks), (walks, 200)])[0])
    assert data.rate == 20


def test_no_window_spans_a_pause_and_a_lost_reading_is_a_gap():
    paused = log(time=np.arange(600) / 20 + 10 * np.cumsum(np.arange(600) % 200 == 50))
    expected = cut(40, 40, [(0, 50), (50, 130), (130, 200)])[0]
    expected[0, :, 7] = np.nan
    assert_array_equal(load(paused.drop(index=7), window=40).X, expected)


def test_no_window_spans_two_subjects_though_they_are_not_grouped_by():
    data = load(log(label=np.repeat(["walk", "run"], [400, 200])), window=150, group="none")
    assert_array_equal(data.X, cut(150, 150, [(0, 200)])[0])
    assert data.groups is None


def test_days_of_a_spreadsheet_are_not_taken_for_seconds():
    assert load(log(time=45_000 + np.arange(600) / 1440), window=40).rate is None


def test_rows_without_a_label_are_left_out_of_the_windows():
    frame = log()
    frame.loc[frame.index % 200 < 10, "label"] = None
    assert_array_equal(load(frame, window=40).X, cut(40, 40, [(10, 130), (130, 200)])[0])


def sampled(times, label, hum=0):
    values = np.sin(2 * np.pi * times) + hum * np.sin(2 * np.pi * 43 * times)
    return pd.DataFrame({"recording": label, "label": label, "time (s)": times, "x": values})


def test_other_and_uneven_rates_are_brought_to_the_slowest_without_aliasing():
    uneven = np.r_[0, np.random.default_rng(0).uniform(0.002, 0.018, 1100).cumsum()]
    parts = [
        sampled(np.arange(500) / 50, "slow"),
        sampled(np.arange(2000) / 200, "fast", hum=1),
        sampled(uneven[uneven < 10], "uneven"),
    ]
    data = load(pd.concat(parts), window="1s")
    assert (data.rate, data.class_counts) == (50, {"fast": 10, "slow": 10, "uneven": 10})
    inner = (data.places.start > 0) & (data.places.stop < 500)
    assert_allclose(data.X[inner, 0] - np.sin(2 * np.pi * np.arange(50) / 50), 0, atol=0.01)
    assert load(pd.concat(parts), window="1s", rate=10).shape == (30, 1, 10)


def test_a_duration_needs_a_rate_or_a_unit():
    with pytest.raises(InputError, match="option rate"):
        load(log(time=None), window="2s")
    for step in (50, 50_000, 50_000_000):
        with pytest.raises(Question) as asked:
            load(log(time=np.arange(600) * step), window="2s")
        assert asked.value.choices[0].options == {"rate": 20}
    for time in (None, np.arange(600) * 50, np.arange(600)):
        assert_array_equal(load(log(time=time), window="2s", rate=20).X, cut(40, 40)[0])


@pytest.mark.parametrize("options", [{}, {"id": "none"}])
@pytest.mark.parametrize(
    "frame",
    [
        log(),
        log(time=None),
        log(subject=None),
        log().rename(columns={"subject": "recording"}),
        log().rename(columns={"x": "T1", "y": "T2", "z": "T3"}).drop(columns="subject"),
        log().assign(**dict(zip("xyz", np.diff(WALK, prepend=0), strict=True))),
    ],
    ids=["plain", "no time", "no subject", "ids", "numbered", "white"],
)
def test_a_log_without_a_window_is_offered_one_that_fits(frame, options):
    with pytest.raises(Question, match="continuous recording") as asked:
        load(frame, **options)
    advice = options | asked.value.choices[0].options
    data = load(frame, **advice)
    assert data.shape[1:] == (3, advice["window"])
    assert min(data.class_counts.values()) >= 9


def test_a_log_without_a_header_is_read_by_the_advice_or_by_names(tmp_path):
    frame = log(subject=np.repeat([7, 8, 9], 200), time=np.arange(600) * 50)
    path = tmp_path / "raw.txt"
    path.write_text(frame.to_csv(index=False, header=False).replace("\n", ";\n"))
    with pytest.raises(Question) as asked:
        load(path)
    (choice,) = asked.value.choices
    assert choice.options == {"label": "2", "window": 10}
    for options in ({"label": 2}, {"columns": "subject,label,time,x,y,z"}):
        data = load(path, window=40, **options)
        assert_array_equal(data.X, cut(40, 40)[0])
        assert set(data.groups) == {"7", "8", "9"}


def test_without_a_header_no_clock_is_signal_and_no_reading_is_lost_in_one(tmp_path):
    frame = log(subject=None, uneven=np.random.default_rng(0).integers(1, 99, 600).cumsum())
    frame.to_csv(path := tmp_path / "raw.csv", index=False, header=False)
    assert_array_equal(load(path, label=1, window=40).X, cut(40, 40)[0])
    frame["time"] = [f"12:00:{t:06.3f} -> {x}" for t, x in zip(frame.time, frame.x, strict=True)]
    frame.drop(columns="x").to_csv(path, index=False, header=False)
    with pytest.raises(InputError, match=r"Line 1: the time '12:00:00\.000 -> "):
        load(path, label=1, window=40)


@pytest.mark.parametrize("order", ["time", "kind"])
def test_a_stacked_log_is_cut_like_the_plain_one(order):
    stacked = log().melt(["subject", "label", "time"], var_name="kind").sort_values(order)
    assert_array_equal(load(stacked, window=40).X, cut(40, 40)[0])


def test_each_row_of_a_wide_table_is_a_recording():
    frame = pd.DataFrame(WALK).add_prefix("t").assign(label=list("aba"))
    data = load(frame, window=250)
    assert_array_equal(data.X[:, 0], WALK[:, :500].reshape(6, 250))
    assert len(set(data.places.recording)) == 3


def test_windows_past_the_limit_are_refused_before_they_are_built(monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 10_000)
    with pytest.raises(InputError, match=r"43,920 values.*366 windows"):
        load(log(), window=40, step=1)
    with pytest.raises(InputError, match="lower rate"):
        load(log().rename(columns={"time": "time_s"}), window=40, rate=1e9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 131}, "longest stretch .* has 130"),
        ({"window": "1ms"}, "less than one point"),
        ({"window": 0}, "whole number of points"),
        ({"window": "5 parsecs"}, "such as 5s"),
        ({"window": 40, "rate": -1}, "above 0"),
        ({"window": 40, "channels": "x,w"}, "no channels 'w'"),
        ({"window": 40, "columns": "a,b"}, "columns does not apply"),
        ({"window": 40, "time_axis": 1}, "time_axis does not apply"),
        ({"id": "subject,label", "step": 5}, "step does not apply"),
        ({"windows": 40}, "Did you mean 'window'"),
    ],
)
def test_an_option_that_cannot_be_applied_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        load(log(), **options)


def test_a_new_recording_is_read_by_the_schema_without_labels(tmp_path):
    read(log(), window="2s", step="1s").schema.save(tmp_path / "schema.json")
    times = pd.Timestamp("2024-01-31") + pd.to_timedelta(np.arange(100) * 50, unit="ms")
    new = pd.DataFrame({"Z": WALK[2, :100], "w": 1.5, "x": WALK[0, :100], "y": WALK[1, :100]})
    found = read_by(tmp_path / "schema.json", new.assign(timestamp=times))
    assert_array_equal(found.X, [WALK[:, start : start + 40] for start in (0, 20, 40, 60)])
    assert found.ids.to_dict("list") == {"start": [0, 20, 40, 60], "timestamp": list(times[:61:20])}
    faster = read_by(tmp_path / "schema.json", new.assign(time=np.arange(100) / 40))
    assert faster.X.shape == (1, 3, 40)
    with pytest.raises(InputError, match="lacks the channels 'y'"):
        read_by(tmp_path / "schema.json", new.drop(columns="y"))
    with pytest.raises(InputError, match="cannot be written"):
        found.schema.save(tmp_path / "schema.json")


def test_a_schema_is_read_by_again_and_options_replace_what_it_says():
    saved = read(
        log().rename(columns={"label": "state"}), label="state", window=40
    ).schema.to_dict()
    other = log().rename(columns={"label": "state"}).assign(label="x", w=1.5)
    assert_array_equal(load(other, schema=saved).X, cut(40, 40)[0])
    assert_array_equal(load(other, schema=saved, window=30, channels="y").X, cut(30, 30)[0][:, 1:2])
    with pytest.raises(InputError, match="unknown keys 'windows'"):
        load(other, schema=saved | {"windows": 3})


def test_new_cases_may_lack_the_label_column_or_come_in_another_layout(tmp_path):
    X = WALK[0].reshape(20, 30)
    np.savetxt(tmp_path / "old.tsv", np.c_[np.arange(20) % 2, X], delimiter="\t")
    np.savetxt(tmp_path / "new.tsv", X, delimiter="\t")
    np.save(tmp_path / "new.npy", X[:, np.newaxis])
    schema = read(tmp_path / "old.tsv").schema
    wide = pd.DataFrame(X).add_prefix("t").assign(id=range(20))
    for source in (tmp_path / "old.tsv", tmp_path / "new.tsv", tmp_path / "new.npy", wide):
        assert_array_equal(read_by(schema, source).X, X[:, np.newaxis])

import csv

import numpy as np
import pandas as pd
import pytest

from tsclab.report.text import as_csv, column_text, percent, short


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_cannot_become_a_formula(tmp_path, dtype):
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx"]
    plain = ["-1", "a=b", "żółw, <b>", None]
    frame = pd.DataFrame({"=name": pd.Series(risky + plain, dtype=dtype), "score": -0.5})
    (tmp_path / "t.csv").write_bytes(as_csv(frame).encode())
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        names, scores = zip(*csv.reader(file), strict=True)
    assert list(names) == ["'=name", *(f"'{text}" for text in risky), *plain[:3], ""]
    assert set(scores[1:]) == {"-0.5"}
    assert frame["=name"][0] == "=1+1"


def test_an_undefined_value_is_empty_and_a_small_p_is_kept():
    assert column_text("f1", pd.Series([0.5, np.nan]), []) == ["0.500", ""]
    assert column_text("p_holm", pd.Series([1.86e-5]), []) == ["1.9e-05"]
    assert column_text("noise", pd.Series([5.0, 0.125]), ["noise"]) == ["5", "0.125"]


def test_long_names_keep_both_ends():
    assert short("a" * 40 + "_v1") != short("a" * 40 + "_v2")
    assert len(short("a" * 40)) == 28


def test_nothing_that_is_there_is_rounded_to_nothing():
    seconds = pd.Series([0.0000758, 0.0039, 1.14, 1234.5])
    assert column_text("seconds", seconds, []) == ["0.000076", "0.0039", "1.1", "1,200"]
    assert list(map(percent, [0, 0.004, 0.126, 0.996, 1])) == ["0%", "<1%", "13%", ">99%", "100%"]

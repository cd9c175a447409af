"""Model files of earlier releases still open, and predict what they did. Never rewrite one."""

import json

import pandas as pd
import pytest
from model_files import FORMATS, NEW_CASES

import tsclab
from tsclab.models.catalog import BUILT_IN
from tsclab.shipping.file.container import FORMAT


@pytest.mark.parametrize(
    "path", sorted(FORMATS.glob("*/*.tsclab")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_stored_model_predicts_what_it_did(path):
    expected = pd.DataFrame(json.loads(path.with_suffix(".json").read_text()))
    table = tsclab.load_model(path).classify(NEW_CASES).table()
    pd.testing.assert_frame_equal(table, expected, check_dtype=False, atol=1e-4)


def test_every_model_has_a_stored_file():
    stored = {path.stem for path in FORMATS.glob(f"{FORMAT}/*.tsclab")}
    assert stored >= set(BUILT_IN), "Run: python tests/model_files.py"

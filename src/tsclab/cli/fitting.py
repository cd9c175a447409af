"""`tsclab fit`."""

from pathlib import Path
from typing import Any

import numpy as np

from tsclab.api.fitting import DEFAULT_MODEL, fit, one_setting, subset
from tsclab.cli.predicting import score_text
from tsclab.data.files import load, overview
from tsclab.errors import InputError
from tsclab.shipping.file.container import require_new
from tsclab.shipping.model import SAVE_WITH_PICKLE


def fit_and_save(
    source: str, reading: dict[str, Any], name: str | None, options: dict[str, Any], out: Path
) -> None:
    """Say what was read and fitted and, where the data has test cases, how it scores on them."""
    require_new(out := out.expanduser())
    if not one_setting(name := name or DEFAULT_MODEL).built_in:
        raise InputError(SAVE_WITH_PICKLE)
    data = load(source, **reading)
    print(overview(data), *(f"Note: {note}" for note in data.notes), sep="\n", flush=True)
    model = fit(data, model=name, **options)
    model.save(out)
    print(f"{model}\nWrote {out}")
    if data.is_test is not None and not options["use_test"]:
        test = subset(data, np.flatnonzero(data.is_test))
        print("The given test cases were left out. --use-test trains on them too.")
        print(score_text(model, model.classify(test), test.y, "test case"))

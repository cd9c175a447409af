"""A model file gives back the same model, now and in later releases, or is refused."""

import io
import json
import pickle
import subprocess
import sys
from pkgutil import resolve_name
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from model_files import log, small_model

import tsclab
from tsclab import InputError
from tsclab.models.catalog import BUILT_IN
from tsclab.shipping.file import container
from tsclab.shipping.file.catalog import STORED
from tsclab.shipping.file.codec import decode, encode

NEW = log(1, seed=2)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "centroid.tsclab"
    small_model("centroid").save(path)
    return path


def rewritten(saved, path, compression=0, **changes):
    with ZipFile(saved) as old, ZipFile(path, "w", compression) as new:
        for name in old.namelist():
            if (content := changes.get(name, bytes)(old.read(name))) is not None:
                new.writestr(name, content)
    return path


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_loaded_model_is_the_fitted_one(name, tmp_path):
    model = small_model(name)
    model.save(tmp_path / "first")
    loaded = tsclab.load_model(tmp_path / "first")
    assert loaded.classify(NEW).table().equals(model.classify(NEW).table())
    assert (loaded.name, loaded.parameters, repr(loaded)) == (name, model.parameters, repr(model))
    pickle.loads(pickle.dumps(loaded)).save(tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()
    with ZipFile(tmp_path / "first") as archive:
        assert b"tsclab." not in archive.read("model.json")
    [stated], size = model.algorithm.sizes(model.fitted), (tmp_path / "first").stat().st_size
    assert 0.85 * size - 6000 < stated < 1.1 * size  # the file also describes the inputs


def test_the_catalog_names_classes_where_they_are_defined():
    for path in STORED.values():
        assert resolve_name(f"tsclab.{path}").__module__ == f"tsclab.{path.partition(':')[0]}"


def test_the_codec_keeps_types():
    value = [{(1, "a"): range(2, 5), "array": None}, (np.float32(0.1), -np.inf, 0.1, True, [])]
    arrays = []
    document = json.loads(json.dumps(encode(value, arrays), allow_nan=False))
    decoded = decode(document, arrays)
    assert decoded == value and type(decoded[1][0]) is np.float32
    with pytest.raises(InputError, match="cannot hold a builtin_function"):
        encode([print], [])


@pytest.mark.parametrize("name", ["os:getcwd", "os.getcwd", "models.clock:Clock"])
def test_only_the_catalog_is_imported(name):
    with pytest.raises(InputError, match="does not know"):
        decode({name: {}}, [])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model.json": lambda _: None}, "has no model.json"),
        ({"model.json": lambda _: b"[]"}, "damaged"),
        ({"model.json": lambda _: b"[" * 10**5}, "damaged"),
        ({"model.json": lambda text: text.replace(b'"format":1', b'"format":99')}, "Upgrade"),
        ({"model.json": lambda text: text.replace(b'"longest":16', b'"longest":9')}, "checksum"),
        ({"1.npy": lambda _: None}, "damaged"),
        ({"1.npy": lambda _: npy(np.arange(3))}, "checksum"),
        ({"1.npy": lambda _: npy(np.array([{}, {}], object))}, "damaged"),
        (
            {"1.npy": lambda data: data.replace(b"(3,), }" + b" " * 12, b"(3000000000000,), }")},
            "size",
        ),
        ({"compression": ZIP_DEFLATED}, "compressed"),
    ],
)
def test_an_edited_file_is_refused(saved, tmp_path, changes, message):
    assert tsclab.load_model(rewritten(saved, tmp_path / "same")).name == "centroid"
    with pytest.raises(InputError, match=message):
        tsclab.load_model(rewritten(saved, tmp_path / "edited", **changes))


def test_no_damage_gives_another_model_or_a_traceback(saved, tmp_path):
    whole, rng, path = saved.read_bytes(), np.random.default_rng(0), tmp_path / "damaged"
    n_refused = 0
    for trial in range(300):
        data, place = bytearray(whole), rng.integers(len(whole))
        data[place] ^= 1 << rng.integers(8)
        path.write_bytes(data[:place] if trial % 10 == 0 else data)
        try:
            tsclab.load_model(path).save(tmp_path / f"{trial}")
            assert (tmp_path / f"{trial}").read_bytes() == whole  # a date in the zip, say
        except InputError:
            n_refused += 1
    assert n_refused > 200


def test_what_is_no_model_file_is_refused(tmp_path):
    (tmp_path / "pickled").write_bytes(pickle.dumps({}))
    for name, message in {
        "pickled": "not a tsclab model",
        "absent": "No such",
        ".": "direc",
    }.items():
        with pytest.raises(InputError, match=message):
            tsclab.load_model(tmp_path / name)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_DOCUMENT_BYTES"])
def test_an_oversized_file_is_neither_read_nor_written(saved, tmp_path, monkeypatch, limit):
    model = tsclab.load_model(saved)
    monkeypatch.setattr(container, limit, 500)
    for attempt in (lambda: tsclab.load_model(saved), lambda: model.save(tmp_path / "large")):
        with pytest.raises(InputError, match="is larger"):
            attempt()
    assert not (tmp_path / "large").exists()


def test_saving_overwrites_nothing_and_leaves_no_half_file(saved, tmp_path, monkeypatch):
    model, mine = tsclab.load_model(saved), tmp_path / "mine"
    mine.write_text("mine")
    with pytest.raises(InputError, match="not overwritten"):
        model.save(mine)
    monkeypatch.setattr(container.npy, "write_array", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.save(tmp_path / "half")
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"


def test_predicting_imports_no_estimator_library(saved, tmp_path):
    """aeon and scikit-learn take longer to import than `predict` may take in all."""
    log(1, seed=2).to_csv(tmp_path / "new.csv", index=False)
    modules = {path.partition(":")[0] for path in STORED.values() if "tsfresh" not in path}
    code = f"""
import sys, tsclab.cli, {", ".join(f"tsclab.{module}" for module in modules)}
tsclab.cli.app(["predict", {str(saved)!r}, "new.csv", "--out", "p.csv"], standalone_mode=False)
slow = {{"aeon", "sklearn", "matplotlib", "scipy.stats", "scipy.optimize", "tsclab.engine"}}
print(sorted(slow & set(sys.modules)))
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path)
    assert ran.stdout.endswith("[]\n") and "accuracy" in ran.stdout, ran.stdout + ran.stderr

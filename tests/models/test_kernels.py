"""Compiled kernels are never stale, and none is compiled before it is needed."""

import os
import subprocess
import sys

HELPER = """
from tsclab.models.kernels import inlined

@inlined
def step(x):
    return x + {}
"""
CALLER = """
from helper import step
from tsclab.models.kernels import kernel

@kernel
def twice(x):
    return step(step(x))
"""
CALL = "from caller import twice; print(twice(0), 'loaded' if twice.stats.cache_hits else 'new')"


def run(code, folder):
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=env, text=True).strip()


def test_a_kernel_is_compiled_again_when_code_that_it_calls_changes_and_only_then(tmp_path):
    helper, caller = tmp_path / "helper.py", tmp_path / "caller.py"
    helper.write_text(HELPER.format(1))
    caller.write_text(CALLER)
    edit_after_import = f"import helper; open('helper.py', 'w').write({HELPER.format(5)!r}); "
    assert run(edit_after_import + CALL, tmp_path) == "2 new"
    assert run(CALL, tmp_path) == "10 new"
    for file in (helper, caller):
        file.write_text("# A comment moves every line down.\n" + file.read_text())
    assert run(CALL, tmp_path) == "10 loaded"


def test_importing_the_models_compiles_nothing(tmp_path):
    code = """
import gc, numba
from tsclab.models import *
kernels = [k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher]
print({bool(k.signatures) for k in kernels if k.__module__.startswith("tsclab")})
"""
    assert run(code, tmp_path) == "{False}"

import shlex
import sys

import pytest

from tsclab import cli


@pytest.fixture
def here(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, and gives its status and output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)

    def call(line):
        monkeypatch.setattr(sys, "argv", ["tsclab", *shlex.split(line)])
        with pytest.raises(SystemExit) as end:
            cli.main()
        return end.value.code, "".join(capsys.readouterr())

    return call

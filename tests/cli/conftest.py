import json
from pathlib import Path

import pytest

from sharpline.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


class Shell:
    """Runs commands in this process, in an empty folder."""

    def __init__(self, capsys):
        self.capsys = capsys

    def run(self, *words):
        """A string is split at spaces; a path is one argument."""
        argv = [part for word in words for part in (word.split() if isinstance(word, str) else [str(word)])]
        try:
            status = main(argv)
        except SystemExit as stop:
            status = stop.code
        return status, *self.capsys.readouterr()

    def text(self, *words):
        status, out, err = self.run(*words)
        assert status == 0, err
        return out

    def json(self, *words):
        return json.loads(self.text(*words, "--format json"), parse_constant=pytest.fail)

    def values(self, field, *words):
        """One field of the first signal's components."""
        return [component[field] for component in self.json(*words)["results"][0]["components"]]

    def refusal(self, *words):
        status, out, err = self.run(*words)
        errors = [line for line in err.splitlines() if not line.startswith("sharpline: note:")]
        assert (status, out, len(errors)) == (2, "", 1), err
        return errors[0]


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    return Shell(capsys)

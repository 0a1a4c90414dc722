import json

import pytest

from svm_desktop.cli import main


@pytest.fixture
def train(capsys):
    def run(*words):
        code = main(["train", *map(str, words), "--json"])
        output = capsys.readouterr()
        assert code == 0, output.err
        return {**json.loads(output.out), "notes": output.err}

    return run

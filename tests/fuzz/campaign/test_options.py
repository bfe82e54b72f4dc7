import sys

import pytest

from fuzz.cli import main


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--shard=0/2"], "from 1 to N"),
        (["run", "--count=0"], "--count"),
        (["run", "--fault=nonsense"], "nonsense"),
        (["run", "--baseline=nowhere"], "holds no campaign"),
        (["report", "nowhere"], "holds no campaign"),
    ],
)
def test_bad_options_get_one_message_and_leave_nothing(arguments, message, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["mica-fuzz", *arguments])
    with pytest.raises(SystemExit, match="2"):
        main()
    output, errors = capsys.readouterr()
    assert message in errors
    assert (output, list(tmp_path.iterdir())) == ("", [])

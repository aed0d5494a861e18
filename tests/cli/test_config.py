import re
import tomllib

import pytest

from nyashell.cli.config import reference
from nyashell.config import settings as shapes
from tests.support.home import NYASHELL

KEY = "made-up-key-Zx81=="
MINE = f'''# my notes
default_model = "lab/coder"  # the fast one

[providers.Lab]
base_url = "http://me:hunter2-x9@127.0.0.1:9/v1"
api_key = "{KEY}"
'''


@pytest.fixture
def file(home):
    return home.path / ".config/nyashell/config.toml"


def test_the_reference_names_every_setting_with_its_default():
    given = tomllib.loads(re.sub(r"(?m)^# ", "", reference()))
    examples = {
        shapes.ProviderSettings: given["providers"]["lab"],
        shapes.ModelSettings: given["models"]["lab/coder"],
        shapes.RouteSettings: given["routes"][0],
        shapes.Settings: given,
    }
    for shape, table in examples.items():
        assert table.keys() == shape.model_fields.keys()
    shapes.Settings.model_validate(given)
    given["local"]["file"] = None
    for name, default in shapes.Settings().model_dump().items():
        if name not in ("default_model", "providers", "models", "routes"):
            assert given[name] == default


def test_init_changes_no_default_and_overwrites_nothing(home, file):
    before = home.cli("config").stdout
    assert home.cli("config", "init").returncode == 0
    assert (home.cli("config").stdout, file.stat().st_mode & 0o777) == (before, 0o600)
    home.configure(MINE)
    assert (home.cli("config", "init").returncode, file.read_text()) == (1, MINE)


@pytest.mark.parametrize("start", [MINE, reference()])
def test_set_keeps_comments_and_reads_values_by_their_setting(home, file, start):
    home.configure(start)
    changes = {
        "Agent.Max-Steps": "7",
        "guard.enabled": "False",
        "default_model": "lab/small",
        "models.lab/gpt-5.4.temperature": "0.5",
        "providers.lab.api_key": "123456",
        "privacy.exceptions": "*.acme.com",
    }
    for key, value in changes.items():
        assert home.cli("config", "set", key, value).stderr == ""
    found = shapes.Settings.model_validate(tomllib.loads(file.read_text()))
    assert (found.agent.max_steps, found.guard.enabled, found.default_model) == (7, False, "lab/small")
    assert (found.models["lab/gpt-5.4"].temperature, found.providers["lab"].api_key) == (0.5, "123456")
    assert found.privacy.exceptions == ["*.acme.com"]
    assert re.findall("#.*", file.read_text()) == re.findall("#.*", start)
    assert home.cli("config", "get", "agent.max_steps").stdout == "7\n"
    home.cli("config", "unset", "agent.max_steps")
    assert home.cli("config", "get", "agent.max_steps").stdout == "20\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["set", "agent.polcy", "auto"], "did you mean policy?"),
        (["set", "agent.policy", "yolo"], "should be 'confirm', 'smart' or 'auto'"),
        (["set", "default_model.x", "1"], "default_model"),
        (["get", "agnet.policy"], "did you mean agent?"),
        (["get", "providers.other"], "is not in the settings"),
        (["unset", "guard.enable"], "did you mean enabled?"),
    ],
)
def test_a_wrong_key_or_value_changes_nothing(home, file, words, message):
    home.configure(MINE)
    result = home.cli("config", *words)
    assert (result.returncode, message in result.stderr, file.read_text()) == (2, True, MINE), result.stderr


def test_unset_mends_a_misspelt_key(home):
    home.configure("[agent]\nmax_step = 3\n")
    assert home.cli("config", "unset", "agent.max_step").returncode == home.cli("config").returncode == 0


def test_no_key_is_printed(home):
    home.configure(MINE)
    for words in ([], ["get", "providers"], ["get", "providers.lab.api_key"]):
        printed = home.cli("config", *words).stdout
        assert "(hidden)" in printed and KEY not in printed and "hunter2" not in printed


def test_edit_opens_the_reference_and_checks_the_result(home, file):
    home.stub("editor", 'printf "max_steps 3\\n" >>"$2"')
    home.env["EDITOR"] = "editor --wait"
    result = home.cli("config", "edit")
    assert file.read_text().startswith(reference())
    assert (result.returncode, f"line {file.read_text().count(chr(10))}:" in result.stderr) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_editors_read_the_same(home, file, encoding):
    home.configure(MINE)
    clean = home.cli("config").stdout
    file.write_bytes(MINE.replace("\n", "\r\n").encode(encoding))
    assert home.cli("config").stdout == clean


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"api_key = \u201c{KEY}\u201d".encode(), "line 2: invalid value; use straight quotes"),
        (f"api_key = {KEY}".encode(), "line 2: invalid value; text needs quotes"),
        (b"retries = 1\nretries = 2", "line 3: this is given twice"),
        ("# café".encode("cp1252"), "line 2 is not UTF-8"),
        (b"x = " + b"[" * 5000, "nested too deeply"),
    ],
)
def test_a_slip_gets_its_line_and_cause_and_no_value(home, file, line, message):
    home.configure("")
    file.write_bytes(b"[providers.lab]\n" + line)
    error = home.cli("config").stderr
    assert message in error and KEY not in error


def test_a_file_broken_after_it_passed_is_reported_at_the_next_start(home):
    home.configure("[agent]\nmax_steps = 10\n")
    terminal = home.start()
    terminal.run("until [ -e .data/nyashell/settings-checked ]; do sleep 0.05; done")
    home.configure("[agent]\nmax_stepz = 10\n")
    home.spawn(NYASHELL).wait_for("did you mean max_steps")

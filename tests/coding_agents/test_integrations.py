import json
import subprocess
import sys

import pytest

from nyashell.panes.agents import jsonc

SETTINGS = """{
    // my own
    "model": "opus", /* keep */
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], // loud
        "Notification": [],
    },
    "statusLine": {"type": "command", "command": "tr a-z A-Z # shout", "padding": 1}
}
"""
LIMITS = {"rate_limits": {"five_hour": {"used_percentage": 23.5, "resets_at": 4102444800}}}
CODEX = """read -r line; echo '{"id":1,"result":{}}'; read -r line; read -r line
case $line in *account/rateLimits/read*) echo '{"method":"noise"}'; cat "$HOME/reply";; esac; sleep 60"""


def snapshot(home):
    paths = (path for path in home.path.rglob("*") if home.data not in (path, *path.parents))
    return {path: path.is_file() and path.read_bytes() for path in paths}


def shell(home, command, payload):
    return subprocess.run(command, shell=True, env=home.env, input=payload, capture_output=True, text=True)


@pytest.mark.parametrize("text", [SETTINGS, "\ufeff" + SETTINGS.replace("\n", "\r\n"), '{"hooks":{}}', "{}"])
def test_install_keeps_the_rest_repeats_and_reverses(home, text):
    for program in ("claude", "codex", "pi", "opencode", "grok", "gemini", "aider"):
        home.stub(program, "")
    settings = home.write(".claude/settings.json", text)
    before = snapshot(home)
    assert "reviewed" in home.cli("integrations", "install").stdout
    installed = snapshot(home)
    hooks = jsonc.read(settings.read_bytes().decode())["hooks"]
    assert hooks["Stop"][-1]["hooks"][0]["command"].endswith("agent-hook claude")
    assert hooks["Stop"][:-1] == jsonc.read(text).get("hooks", {}).get("Stop", [])
    for file in (".codex/hooks.json", ".pi/agent/extensions/nyashell.js", ".gemini/skills/nyashell/SKILL.md"):
        assert home.path / file in installed
    assert home.path / ".codex/config.toml" not in installed  # where Codex keeps its trust
    assert "already installed" in home.cli("integrations", "install").stdout
    assert snapshot(home) == installed
    listed = map(json.loads, home.cli("integrations", "list", "--json").stdout.splitlines())
    assert sum(row["state"] == "installed" for row in listed) == 6
    assert home.cli("integrations", "uninstall").returncode == 0
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("file", "text", "why"),
    [
        (".claude/settings.json", '{\n"a": oops}', "line 2"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "hooks.Stop should be a list"),
        (".codex/hooks.json", "[]", "one JSON object"),
        (".codex/skills/nyashell/SKILL.md", "mine", "not nyashell's"),
    ],
)
def test_a_conflict_changes_nothing(home, file, text, why):
    home.write(file, text)
    before = snapshot(home)
    result = home.cli("integrations", "install", "claude", "codex")
    assert (result.returncode, snapshot(home)) == (1, before)
    assert file in result.stderr
    assert why in result.stderr


def test_later_edits_and_a_linked_file_survive(home):
    real = home.write("dotfiles/claude.json", "{}\n")
    real.chmod(0o640)
    (link := home.path / ".claude/settings.json").parent.mkdir()
    link.symlink_to(real)
    home.cli("integrations", "install", "Claude Code")
    settings = json.loads(real.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "mine"})
    real.write_text(json.dumps(settings))
    home.cli("integrations", "uninstall")
    assert json.loads(link.read_text()) == {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}
    }
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_hook_is_silent_and_succeeds_whatever_happens(home):
    home.env["XDG_DATA_HOME"] = str(home.path / "it's my data")
    home.cli("integrations", "install", "codex")
    command = json.loads((home.path / ".codex/hooks.json").read_text())["hooks"]["Stop"][0]["hooks"][0][
        "command"
    ]
    for payload in ('{"hook_event_name": "Stop"}', "not JSON"):
        result = shell(home, command, payload)
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert "already installed" in home.cli("integrations", "install", "codex").stdout


def test_a_hook_imports_nothing_heavy():
    modules = "nyashell.panes.agents.hook, nyashell.panes.agents.limits, nyashell.panes.calls"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"asyncio", "argparse", "psutil", "pydantic", "subprocess", "tomllib"} & set(loaded)


def test_the_status_line_gives_usage_and_stays_the_users(home):
    settings = home.write(".claude/settings.json", SETTINGS)
    home.cli("integrations", "install")
    command = jsonc.read(settings.read_text())["statusLine"]["command"]
    assert shell(home, command, '{"model": "x"}').stdout == '{"MODEL": "X"}\n'
    assert "No account limits yet" in home.cli("usage").stdout
    shell(home, command, json.dumps(LIMITS))
    shell(home, command, "{}")
    row = json.loads(home.cli("usage", "--json").stdout)
    assert (row["agent"], row["used_percent"], row["resets"]) == ("claude", 23.5, 4102444800000)
    assert "Claude Code  5 hours   24% used  resets 2100-01-01" in home.cli("usage").stdout


def test_codex_is_asked_when_its_figures_are_old_or_on_request(home):
    def reply(**fields):
        home.write("reply", json.dumps({"id": 2, **fields}) + "\n")

    home.stub("codex", CODEX)
    for used in (40, 41):
        reply(result={"rateLimits": {"primary": {"usedPercent": used, "windowDurationMins": 10080}}})
        assert "7 days    40% used" in home.cli("usage").stdout
    assert "41% used" in home.cli("usage", "--refresh").stdout
    reply(error={"message": "authentication required"})
    result = home.cli("usage", "--refresh")
    assert (result.returncode, result.stderr) == (1, "nyashell: Codex: authentication required\n")
    assert "41% used" in result.stdout

"""The rule files, built in and the user's. Every command here is only text for the classifier."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from nyashell.risk.engine import findings
from nyashell.risk.rulebook import RULES_FOLDER, built_in_names
from nyashell.risk.user_rules import checked_tools
from nyashell.risk.verdict import Level, combine

FILES = sorted(Path(RULES_FOLDER).iterdir())
ACME = """
[[tool]]
names = ["acmectl"]

[[tool.rule]]
subcommands = ["purge"]
level = "high"
destructive = true
reason = "empties the widget store"

[[tool.rule]]
subcommands = ["status"]
level = "low"
reason = "shows widgets"
"""


def tools_in(file):
    return checked_tools(tomllib.loads(file.read_text()))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_rule_decides_its_examples(file):
    wrong = []
    for rule in (rule for tool in tools_in(file) for rule in tool.rule):
        assert rule.examples, rule
        for example in rule.examples:
            found = findings(example)
            if rule.reason not in [part.reason for part in found] or str(combine(found).level) != rule.level:
                wrong.append((example, rule.reason, found))
    assert wrong == []


def test_the_index_finds_every_program():
    assert set(built_in_names()) == {name for file in FILES for tool in tools_in(file) for name in tool.names}


def test_no_low_rule_loses_writes_or_runs_anything():
    rules = [rule for file in FILES for tool in tools_in(file) for rule in tool.rule]
    low = [rule for rule in rules if rule.verdict.level is Level.LOW]
    assert [rule for rule in low if rule.destructive or rule.writes or rule.runs_code] == []


def test_a_command_parses_only_its_own_rules():
    script = (
        "from nyashell.risk import engine, rulebook;"
        "engine.assess('echo hi'); print(rulebook._parsed.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"


def verdict(home, command):
    return json.loads(home.cli("risk", "--json", command).stdout)


def test_users_add_rules_as_their_editor_saves_them(home):
    home.write(
        ".config/nyashell/rules/Acme.TOML", "\ufeff" + ACME.replace("high", "High").replace("\n", "\r\n")
    )
    assert verdict(home, "nice acmectl purge")["reason"] == "empties the widget store"
    assert verdict(home, "acmectl status")["level"] == "low"
    assert not verdict(home, "acmectl sync")["classified"]


def test_users_rules_come_first_but_hide_nothing_critical_or_wrapped(home):
    rules = '[[tool]]\nnames = ["rm", "sudo"]\n[[tool.rule]]\nlevel = "medium"\nreason = "is fine"\n'
    home.write(".config/nyashell/rules/lax.toml", rules)
    commands = ["rm -rf build", "rm -rf /", "sudo git reset --hard"]
    assert [verdict(home, command)["level"] for command in commands] == ["medium", "critical", "high"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"high"', '"severe"', "level must be one of"),
        ("subcommands", "verbs", "unknown key verbs"),
        ("true", '"yes"', "destructive must be true or false"),
        ("destructive = true", "text = '('", "bad regular expression"),
        ('reason = "shows widgets"', "", "a rule has no reason"),
        ('["acmectl"]', '["acmectl"', "line"),
    ],
)
def test_a_faulty_file_is_named_with_the_cause(home, old, new, cause):
    home.write(".config/nyashell/rules/acme.toml", ACME.replace(old, new))
    result = home.cli("risk", "ls")
    assert (result.returncode, "acme.toml" in result.stderr, cause in result.stderr) == (2, True, True)

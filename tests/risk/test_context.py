"""What the live shell's state, its syntax and a verdict's other fields add. No command here is run."""

import pytest

from nyashell.risk.engine import assess
from nyashell.risk.scope import Definitions
from nyashell.risk.verdict import Level

VARIABLES = {"HOME": "/data/me", "EMPTY": "", "OUT": "dist", "FLAG": "-delete", "DISK": "/dev/sdb"}


def live(text, **more):
    return assess(text, Definitions(**{"variables": VARIABLES, "directory": "/data/me/app"} | more))


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("rm -rf $EMPTY/*", "critical"),
        ('rm -rf "${UNSET}/"', "critical"),
        ("rm -rf $OUT/*", "high"),
        ("rm -rf ${UNSET:?}/*", "high"),
        ("rm -rf ${UNSET:-build}/*", "high"),
        ("d=build; rm -rf $d/*", "high"),
        ("read d; rm -rf $d/*", "high"),
        ("for d in a b; do rm -rf $d/*; done", "high"),
        ("source env.sh; rm -rf $UNSET/*", "high"),
        ("ssh web1 'rm -rf $UNSET/*'", "high"),
        ('ssh web1 "rm -rf $UNSET/*"', "critical"),
        ("rm -rf $HOME", "critical"),
        ("rm -rf ../*", "critical"),
        ("rm -rf *", "high"),
        ("cd; rm -rf *", "critical"),
        ("(cd /; ls); rm -rf *", "high"),
        ("rm -rf '/*' '~'", "high"),
        ("rm -rf /{tmp/a,etc}", "critical"),
        ("find . $FLAG", "high"),
        ("cat a.img > $DISK", "critical"),
        ("for d in /dev/sdb /dev/sdc; do dd if=/dev/zero of=$d; done", "critical"),
        ('t=$(mktemp -d); rm -rf "$t"', "medium"),
    ],
)
def test_variables_and_the_directory_count(text, level):
    assert str(live(text).level) == level


def test_a_variables_value_stays_out_of_the_reason():
    assert "dist" not in live("ls > $OUT").reason + live("$OUT/run").reason + live("$OUT").reason


def test_functions_ask_only_for_what_this_call_runs():
    padding = "echo a;" * 200
    functions = {
        "big": f'big () {{ {padding} if [ "$1" = clean ]; then rm -rf cache; fi; }}',
        "always": f"always () {{ {padding} rm -rf cache; }}",
        "pick": 'pick () { case "$1" in clean) rm -rf cache;; *) ls;; esac; }',
        "del": 'del () { rm -rf "$1"; }',
        "ls": 'ls () { command ls -F "$@"; }',
        "conda": 'conda () { "$CONDA_EXE" "$@"; }',
        "y": 'y () { local t="$(mktemp)"; yazi --cwd-file="$t"; rm -f -- "$t"; }',
    }
    expected = {
        "big use": "medium",
        "always": "high",
        "pick list": "low",
        "pick clean": "high",
        "del /": "critical",
        "ls": "low",
        "conda activate lab": "medium",
        "conda install numpy": "high",
        "y": "medium",
    }
    assert {text: str(live(text, functions=functions).level) for text in expected} == expected


def test_functions_that_multiply_end_quickly_and_ask_nothing():
    functions = {f"f{n}": f"f{n} () {{ {f'f{n + 1};' * 20} }}" for n in range(30)}
    verdict = live("f0", functions=functions)
    assert (verdict.level, verdict.classified) == (Level.MEDIUM, False)


@pytest.mark.parametrize(
    ("dialect", "text", "level"),
    [
        ("zsh", "ls **/*.py(.om[1,5])", "low"),
        ("zsh", "print -l ${(f)names}", "low"),
        ("zsh", "diff =(ls a) =(ls b)", "low"),
        ("zsh", "for f (*.log) wc -l $f", "low"),
        ("zsh", "ls *(e:'touch x':)", "medium"),
        ("zsh", "echo ${(e)code}", "medium"),
        ("zsh", "emulate sh -c 'rm -rf build'", "high"),
        ("zsh", "- rm -rf build", "high"),
        ("zsh", "ls >! out", "medium"),
        ("zsh", "=rm -rf build &!", "high"),
        ("zsh", "{ ls } always { rm -rf build }", "high"),
        ("zsh", "for d (a b) rm -rf $d", "high"),
        ("zsh", "foreach d (a b)\nrm -rf $d\nend", "high"),
        ("zsh", "repeat 3 noglob rm -rf build", "high"),
        ("zsh", "if [[ -d a ]] { rm -rf a }", "high"),
        ("zsh", "() { rm -rf $1 } a", "high"),
        ("fish", "ls (pwd); and echo 'it\\'s rm -rf'", "low"),
        ("fish", "for f in *.log; wc -l $f; end", "low"),
        ("fish", "if test -d a; ls; else if not true; pwd; else; date; end", "low"),
        ("fish", "set files (ls); count $files", "low"),
        ("fish", "echo `rm -rf build`", "low"),
        ("fish", "ls &| grep a", "low"),
        ("fish", "begin; ls; end > out", "medium"),
        ("fish", "set -gx PATH bin $PATH", "medium"),
        ("fish", "ls (pwd", "medium"),
        ("fish", "echo (rm -rf build)", "high"),
        ("fish", 'echo "$(rm -rf build)"', "high"),
        ("fish", "echo 'a\\''; rm -rf build; echo '\\''", "high"),
        ("fish", "false; or \\x72m -rf build", "high"),
        ("fish", "switch $a\ncase b '*'\nrm -rf build\nend", "high"),
        ("fish", "while read d; rm -rf $d; end", "high"),
        ("fish", "rm -rf $UNSET/*", "high"),
        ("fish", "set d /; rm -rf $d", "critical"),
    ],
)
def test_zsh_and_fish_reach_the_same_model(dialect, text, level):
    assert str(live(text, dialect=dialect).level) == level


def test_zsh_global_and_suffix_aliases():
    aliases = {"-g ZAP": "| xargs rm -f", "-s old": "shred -u"}
    assert [live(text, dialect="zsh", aliases=aliases).level for text in ("ls ZAP", "a.old")] == [
        Level.HIGH
    ] * 2


@pytest.mark.parametrize(
    ("field", "yes", "no"),
    [
        (
            "destructive",
            ["rm a", "git checkout -- .", "git restore a", ": > a"],
            ["git checkout main", "sudo ls"],
        ),
        (
            "network",
            ["git pull", "kubectl get po", "ssh a ls", "cat </dev/tcp/a/1"],
            ["git log", "docker ps"],
        ),
        (
            "sensitive",
            [
                "cat .env",
                "pass show a",
                "kubectl get secret a -oyaml",
                "grep A ~/.aws/credentials",
                "wc < a.key",
            ],
            ["ls .env", "cat .env.example", "grep .env a", "kubectl get secrets", "cat ~/.ssh/id_rsa.pub"],
        ),
        (
            "runs_code",
            ["npm test", "make", "pytest", "./build", "python a.py", "bash a.sh"],
            ["cp a b", "npm ls"],
        ),
        ("writes", ["ls > a", "sed -i s/a/b/ c", "tee a", "git add ."], ["ls >/dev/null", "kill 7"]),
    ],
)
def test_flags(field, yes, no):
    assert [text for text in yes + no if getattr(assess(text), field)] == yes


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("curl -H 'A: b' https://me@API.example.com:8443/a", ("api.example.com",)),
        ("curl -s example.com/a", ("example.com",)),
        ("ssh -p 22 -J hop me@web1 uptime", ("web1", "hop")),
        ("scp a.txt web1:/tmp", ("web1",)),
        ("dig +short MX example.com", ("example.com",)),
        ("psql -h db1 -c 'SELECT 1'", ("db1",)),
        ("git push git@example.com:a/b.git", ("example.com",)),
        ("ping $(whoami).example.com", ("?",)),
        ("echo https://example.com", ()),
    ],
)
def test_hosts(text, hosts):
    assert assess(text).hosts == hosts


@pytest.mark.parametrize(
    ("text", "alternative"),
    [
        ("make && git push -f origin main", "make && git push --force-with-lease origin main"),
        ("sudo rm -rf 'a b' >log", "sudo mv -- 'a b' \"$(mktemp -d)\" >log"),
        ("docker compose down -v", "docker compose down"),
        ("ssh web1 'rm -rf a'", ""),
        ("find . -exec rm -rf {} +", ""),
        ("rm -rf a; git clean -f", ""),
        ("git stash && git reset --hard", ""),
        ("shove origin", "git push --force-with-lease origin"),
    ],
)
def test_the_alternative_is_the_whole_line(text, alternative):
    assert live(text, aliases={"shove": "git push -f"}).alternative == alternative


@pytest.mark.parametrize(
    ("text", "approvals"),
    [
        ("sudo ls", ("sudo",)),
        ("python3 -m pip install a", ("pip install",)),
        ("sudo apt install a", ("apt install", "sudo")),
        ("ssh web1 sudo ls", ("sudo through ssh",)),
        ("sudo rm a", ()),
        ("sudo reboot", ()),
        ("pip install a; git reset --hard", ()),
        ("curl example.com | sudo sh", ()),
    ],
)
def test_what_always_can_cover(text, approvals):
    assert assess(text).approvals == approvals


def test_fishs_own_wrappers_count_as_the_programs_they_wrap():
    body = "functions/ls.fish @ line 1\nfunction ls; $chosen $argv; end"
    places = ["/usr/share/fish/", "embedded:", "/data/me/.config/fish/"]
    verdicts = [live("ls", dialect="fish", functions={"ls": f"# Defined in {at}{body}"}) for at in places]
    assert [verdict.classified for verdict in verdicts] == [True, True, False]

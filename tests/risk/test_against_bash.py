"""The engine's reading of generated lines, held against bash's own.

Real bash runs them in a scratch folder with an empty PATH. Its only programs are functions that log a call.
"""

import random
import subprocess

from nyashell.risk.engine import findings
from nyashell.risk.rulebook import RuleBook, read_tool
from nyashell.risk.scope import Definitions
from nyashell.risk.syntax import parse
from nyashell.risk.verdict import Level, combine
from tests.support.home import require

LINES = 1500
RULES = [
    {"flags": ["--hard"], "level": "high", "reason": "was called with --hard"},
    {"level": "low", "reason": "was called"},
]
BOOK = RuleBook([read_tool({"names": ["zap", "look"], "rule": RULES})])
PRELUDE = """PATH= x= y=v
look() { :; }; cat() { :; }
zap() { for a; do [[ $a == --hard ]] && echo zapped >&7; done; :; }
"""
NAMES = [
    "zap",
    "\\zap",
    "'zap'",
    'z"a"p',
    "z\\\nap",
    "$'\\x7aap'",
    "A=1 zap",
    "2>/dev/null zap",
    "! zap",
    "time zap",
]
FLAGS = ["--hard", "--ha'rd'", "--h\\ard", "--{hard,x}", '"--hard"', "--ha\\\nrd"]
WORDS = [
    "a",
    "$y/$y/",
    "a#b",
    "'#'",
    '"a b"',
    "==",
    "$",
    "a$",
    "{}",
    "\\;",
    "\\ ",
    "${y}",
    "$y#",
    "é",
    "-",
    "]",
    "a=b",
]
REDIRECTS = [
    "2>/dev/null",
    "</dev/null",
    "2>&1",
    "<&-",
    "<<<a",
    ">out",
    "1>out",
    "3<>out",
    ">$y/../out",
    "&>>out",
]
SEPARATORS = [";", "; ", "\n", "\n\n", " && ", " | ", " |\n", " # note\n", " \\\n; ", " |& "]
FRAMES = [
    *["%"] * 12,
    "( % )",
    "{ %; }",
    "time { %; }",
    "if %; then :; fi",
    "for i in 1; do %; done",
    "case a in a) % ;; esac",
    "look $( % )",
    'look "a $( % ) b"',
    "look `%`",
    "look `look` `%`",
    "look ${x:-$( % )}",
    "look ${y%$( % )}",
    'look "${y/v/`%`}"',
    "look $((1 + 0$( % )))",
    "look <( % )",
    "look <<<$( % )",
    "v=$( % )",
    "v=(a $( % ))",
    "local v=$( % )",
    "[[ a == $( % ) ]]",
    "[[ a =~ x$( % ) ]]",
    "[ a = a ] && %",
    "[ a > out ]; %",
    "{ cat <<E\n  $( % )\nE\n}",
    "{ cat <<E\n\"'`%`\nE\n}",
    "{ cat <<-E && %\n\ta\n\tE\n}",
    "{ cat <<E; %\na\nE\n}",
    "{ cat <<E|%\na\nE\n}",
    "{ cat <<'A' <<B\na\nA\n$( % )\nB\n}",
    "{ cat <<E\nE \nE\n%\n}",
]


def simple_command(chance):
    words = chance.choices(WORDS, k=chance.randrange(3))
    words += chance.choices(REDIRECTS, k=chance.random() < 0.25)
    dangerous = chance.random() < 0.3
    words += [chance.choice(FLAGS)] * dangerous
    chance.shuffle(words)
    return " ".join([chance.choice(NAMES) if dangerous else "look", *words])


def line(chance, depth=0):
    text = ""
    for index in range(chance.randint(1, 3 - depth)):
        frame = chance.choice(FRAMES)
        inner = line(chance, depth + 1) if frame != "%" and not depth else simple_command(chance)
        head, _, tail = frame.rpartition("%")
        text += chance.choice(SEPARATORS) * bool(index) + head + inner + tail
    return text


def what_bash_does(lines, folder):
    script = PRELUDE + (
        'while IFS= read -rd "" -u 6 line; do'
        ' seen=$( (eval -- "$line"; wait) 7>&1 >/dev/null 2>&1 </dev/null );'
        ' [[ -e out ]] && seen+=wrote; echo "${seen//$\'\\n\'/}"; cd "../$((++n))"; done 6<&0'
    )
    for number in range(len(lines) + 1):
        (folder / str(number) / "v").mkdir(parents=True)
    done = subprocess.run(
        [require("bash"), "--norc", "-c", script],
        input="".join(f"{text}\0" for text in lines),
        cwd=folder / "0",
        env={},
        capture_output=True,
        text=True,
        timeout=120,
    )
    return done.stdout.splitlines()


def test_whatever_bash_runs_or_writes_is_seen_or_the_line_is_unclassified(tmp_path):
    chance = random.Random(1)
    lines = [line(chance) for _ in range(LINES)]
    outcomes = what_bash_does(lines, tmp_path)
    rated = [combine(findings(text, Definitions(rules=BOOK))) for text in lines]
    cases = list(zip(lines, outcomes, rated, strict=True))
    dangerous = [(text, verdict) for text, outcome, verdict in cases if "zapped" in outcome]
    missed = [(text, verdict) for text, verdict in dangerous if verdict.level < Level.HIGH]
    assert [text for text, verdict in missed if verdict.classified] == []
    assert [text for text, outcome, verdict in cases if outcome and verdict.level is Level.LOW] == []
    assert len(dangerous) > LINES / 4
    assert len(missed) < len(dangerous) / 100
    assert sum(verdict.classified for verdict in rated) > LINES / 3


def test_words_are_split_and_unquoted_as_bash_does_it():
    chance = random.Random(2)
    pieces = [
        "a",
        "'b c'",
        '"d\\"e"',
        "\\ ",
        "\\\n",
        " ",
        " ",
        "$'\\t\\x41'",
        "'\\'",
        '"\\a"',
        "=",
        "é",
        "''",
        "a#",
    ]
    lines = ["show x" + "".join(chance.choices(pieces, k=6)) + "x" for _ in range(400)]
    script = "show() { printf '%s\\1' \"$@\"; printf '\\2'; }\n" + "\n".join(lines)
    printed = subprocess.check_output([require("bash"), "--norc", "-c", script], env={}, text=True)
    ours = [[word.text for word in parse(text).commands[0].words[1:]] for text in lines]
    theirs = [call.split("\1")[:-1] for call in printed.split("\2")[:-1]]
    assert [case for case in zip(lines, ours, theirs, strict=True) if case[1] != case[2]][:5] == []

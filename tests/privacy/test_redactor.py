import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.models.border import Inbound
from nyashell.models.task import Part
from nyashell.privacy import names, patterns
from nyashell.privacy.redactor import Redactor, has_placeholder
from tests.privacy.samples import filled, unmarked


def samples(name):
    templates = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [unmarked(sample) for seed in range(3) for sample in filled(templates, seed)]


def shows(text, values):
    """Whether any six characters in a row of any value get through."""
    redacted = Redactor().redact(text)
    pieces = {value[start : start + 6] for value in values for start in range(max(len(value) - 5, 1))}
    return any(piece in redacted for piece in pieces if text.count(piece) <= "\0".join(values).count(piece))


@pytest.mark.parametrize("rule", patterns.RULES + names.RULES, ids=lambda rule: rule.triggers[:20])
def test_each_rule_hides_its_example_and_no_more(rule):
    redactor, (text, [value]) = Redactor(), unmarked(rule.example)
    redacted = redactor.redact(text)
    assert redacted[: redacted.index("REDACTED")] == text[: text.index(value)]
    assert (value in redacted, redactor.restore(redacted)) == (False, text)


@pytest.mark.parametrize("name", ["secrets.txt", "names.txt"])
def test_the_samples_are_hidden(name):
    assert [text for text, values in samples(name) if shows(text, values)] == []


def test_what_diagnosis_needs_is_left():
    assert [text for text, _ in samples("ordinary.txt") if Redactor().redact(text) != text] == []


def test_only_secret_looking_variables_are_learned():
    redactor = Redactor()
    redactor.learn_variables(
        {
            "DB_PASS": "opensesame",
            "SSH_AUTH_SOCK": "/tmp/ssh-x/agent.1",
            "USER": "developer",
            "PWD": "/Users/Me",
        }
        | {"DATABASE_URL": "postgres://app:tr0ub4dor@localhost/shop"}
    )
    harmless = "developer /tmp/ssh-x/agent.1 /Users/Me"
    assert redactor.redact(harmless) == harmless
    assert redactor.redact("opensesame tr0ub4dor").count("REDACTED_") == 2


def test_what_one_text_gives_away_is_hidden_in_the_others():
    first, _ = Redactor().redact_together(["db-7 took k9fjQ2xw; db-70 did not", "ssh db-7 PASSWORD=k9fjQ2xw"])
    assert [word in first for word in ("db-7 ", "k9fjQ2xw", "db-70")] == [False, False, True]


def test_storage_and_answers_keep_hosts_and_never_secrets():
    redactor, text = Redactor(), "mysql -h db.acme.com -phunter22"
    sent = redactor.redact(text)
    assert redactor.reveal_names(sent) == redactor.mask_secrets(text)
    assert redactor.mask_secrets(text).startswith("mysql -h db.acme.com -pREDACTED_PASSWORD_")
    assert (redactor.holds_secret(sent), redactor.holds_secret(redactor.redact("db.acme.com"))) == (
        True,
        False,
    )
    assert has_placeholder(Redactor().restore(sent))


def test_no_two_values_share_a_placeholder():
    redactor, text = Redactor(), " ".join(f"10.1.{high}.{low}" for high in range(100) for low in range(200))
    assert redactor.restore(redactor.redact(text)) == text


def test_the_user_s_patterns_and_exceptions():
    redactor = Redactor()
    redactor.configure([r"customer (\d+)"], ["*.Acme.com", "10.0.0.1"])
    redacted = redactor.redact("customer 4711 db.acme.com 10.0.0.1 10.0.0.12")
    assert [word.partition("_")[0] for word in redacted.split()] == [
        "customer",
        "REDACTED",
        "db.acme.com",
        "10.0.0.1",
        "REDACTED",
    ]


@pytest.mark.parametrize(
    "command",
    [
        "echo {}",
        "printf '%s\\n' '{}'",
        "# it's this\nprintf '%s\\n' \"{}\"",
        "printf '%s\\n' \"$(printf %s '{}')\"",
        "cat <<EOF\n{}\nEOF",
        "cat <<'EOF'\n{}\nEOF",
        "cat >/dev/null <<EOF\nit's\nEOF\necho {}",
    ],
)
def test_a_restored_secret_reaches_the_program_unchanged(command):
    redactor, secret = Redactor(), "a'b\"c $HOME `true` d!e;f"
    redactor.learn(secret)
    restored = redactor.restore_command(command.format(redactor.redact(secret)))
    assert subprocess.check_output(["bash", "-c", restored], text=True) == secret + "\n"


@given(st.integers(1, 30))
def test_hosts_come_back_however_a_stream_is_split(size):
    redactor, parts, text = Redactor(), [], "Reach db.acme.com, then _10.1.2.3_ or R"
    inbound, sent = Inbound(redactor, parts.append), redactor.redact(text)
    for start in range(0, len(sent), size):
        inbound(Part("text", sent[start : start + size]))
    inbound.flush()
    assert "".join(part.content for part in parts) == text


fragments = st.sampled_from(
    [
        "token=",
        "password: ",
        '"',
        "ghp_" + "x1" * 12,
        "://u:",
        "@",
        " ",
        "\n",
        "abc123",
        ".com",
        "10.1.2.3",
        "::",
        "İ",
    ]
)


@given(st.lists(fragments | st.text(max_size=4)).map("".join))
def test_redaction_is_reversible(text):
    redactor = Redactor()
    assert redactor.restore(redactor.redact(text)) == text
    assert redactor.restore(redactor.redact(redactor.redact(text))) == text


@pytest.mark.parametrize("unit", ["_", ".", "a-", "a/", "://", "aA", "key="])
def test_a_value_that_repeats_itself_is_judged_without_backtracking(unit):
    assert "!Z9" not in Redactor().redact(f"password={unit * 200}!Z9")

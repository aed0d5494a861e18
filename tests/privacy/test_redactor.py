import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.privacy.patterns import PATTERNS
from nyashell.privacy.redactor import Redactor


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.example)
def test_each_pattern_hides_its_example(pattern):
    redactor, text = Redactor(), pattern.example.format(pattern.example_secret)
    redacted = redactor.redact(text)
    assert pattern.example_secret not in redacted
    assert redactor.restore(redacted) == text


@pytest.mark.parametrize(
    "line",
    [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "cat: /etc/secret: Permission denied",
        "export API_TOKEN=$API_TOKEN PWD=/srv/app",
        "ssl_certificate_key: /etc/ssl/site.key",
        "ssh://git@example.com:22/repo",
        "pip install scikit-learn==1.5.0",
    ],
)
def test_what_diagnosis_needs_is_left(line):
    assert Redactor().redact(line) == line


def test_only_secret_looking_variables_are_learned():
    redactor = Redactor()
    redactor.learn_variables(
        {"DB_PASS": "opensesame", "SSH_AUTH_SOCK": "/tmp/ssh-x/agent.1", "USER": "developer"}
    )
    assert redactor.redact("developer /tmp/ssh-x/agent.1 opensesame").startswith(
        "developer /tmp/ssh-x/agent.1 REDACTED_"
    )


fragments = st.sampled_from(
    ["token=", "password: ", '"', "ghp_" + "x1" * 12, "://u:", "@", " ", "\n", "abc123"]
)


@given(st.lists(fragments | st.text(max_size=4)).map("".join))
def test_redaction_is_stable_and_reversible(text):
    redactor = Redactor()
    redacted = redactor.redact(text)
    assert redactor.redact(text) == redacted
    assert redactor.restore(redacted) == text

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.assistant.cards import find_proposals
from nyashell.risk.verdict import Level


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("```sh risk=high\nls\n```", [("ls", Level.HIGH)]),
        ("```sh\n# tidy\nrm a  # the old one\n  # then\nls '# b' c#d\n```", [("rm a\nls '# b' c#d", None)]),
        ("```sh\ncat <<E\n# kept\nE\n```", [("cat <<E\n# kept\nE", None)]),
        ("```Bash\n# Risk: Medium\nls\n```", [("ls", Level.MEDIUM)]),
        ("```sh\nls\n```\n**Risk:** critical", [("ls", Level.CRITICAL)]),
        ("1. Do:\n   ```shell\n   $ ls \\\n     -l\n   total 0\n   ```", [("ls \\\n  -l", None)]),
        ("```sh high\nls\n```", [("ls", Level.HIGH)]),
        ("```sh\r\nls  # risk_level: moderate\r\n```", [("ls", Level.MEDIUM)]),
        ("```sh\nls\n```\n\n风险等级\uff1a高", [("ls", Level.HIGH)]),
        ("Risk: high\n```sh\na\n```\nRisk: low\n```sh\nb\n```", [("a", Level.HIGH), ("b", Level.LOW)]),
        ("```sh\na\n```\n(High risk)\n```sh\nb\n```", [("a", Level.HIGH), ("b", None)]),
        ("```sh\ngrep 'risk: high' f\n```\n```sh\n# nothing\n```", [("grep 'risk: high' f", None)]),
        ("```python\nprint()\n```\n```\nls\n```", []),
        ("```sh\nls\n```\n```zsh\nls\n```", [("ls", None)]),
    ],
)
def test_cards_are_read_tolerantly(answer, expected):
    assert [proposal[:2] for proposal in find_proposals(answer)] == expected


@given(st.lists(st.sampled_from(["```", "sh", "\n", "$ ", "ls", "risk=low", " ", "- ", "\\"])).map("".join))
def test_no_card_is_empty(answer):
    assert all(proposal.command.strip() for proposal in find_proposals(answer))

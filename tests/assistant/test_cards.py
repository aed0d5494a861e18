import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.assistant.cards import find_proposals
from nyashell.risk.verdict import Level


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("```sh risk=high\nls\n```", [("ls", Level.HIGH)]),
        ("```Bash\n# Risk: Medium\nls\n```", [("ls", Level.MEDIUM)]),
        ("```sh\nls\n```\n**Risk:** critical", [("ls", Level.CRITICAL)]),
        ("1. Do:\n   ```shell\n   $ ls \\\n     -l\n   total 0\n   ```", [("ls \\\n  -l", None)]),
        ("```python\nprint()\n```\n```\nls\n```", []),
        ("```sh\nls\n```\n```zsh\nls\n```", [("ls", None)]),
    ],
)
def test_cards_are_read_tolerantly(answer, expected):
    assert find_proposals(answer) == expected


@given(st.lists(st.sampled_from(["```", "sh", "\n", "$ ", "ls", "risk=low", " ", "- ", "\\"])).map("".join))
def test_no_card_is_empty(answer):
    assert all(proposal.command.strip() for proposal in find_proposals(answer))

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.panes.agents import jsonc

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "a // b", "/* c */", 'q"\\', "ü,]"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=8,
)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", " // note, }\n", "/* [ */"])


@st.composite
def documents(draw):
    """An object, and one of the ways that a person could write it."""

    def written(value):
        if not value or not isinstance(value, dict | list):
            return json.dumps(value)
        if isinstance(value, dict):
            entries = [f"{json.dumps(key)}{draw(GAPS)}:{written(item)}" for key, item in value.items()]
        else:
            entries = list(map(written, value))
        body = ",".join(draw(GAPS) + entry + draw(GAPS) for entry in entries)
        body += draw(st.sampled_from(["", ","])) + draw(GAPS)
        return f"{{{body}}}" if isinstance(value, dict) else f"[{body}]"

    value = draw(st.dictionaries(st.sampled_from("abc"), VALUES))
    return value, draw(st.sampled_from(["", "\ufeff", "// top\n"])) + written(value) + draw(GAPS)


@given(documents(), VALUES)
def test_removing_what_was_appended_restores_every_character(document, added):
    value, text = document
    assert jsonc.read(text) == value
    longer = jsonc.append(text, [], added, "new")
    assert jsonc.read(longer) == value | {"new": added}
    assert jsonc.remove(longer, ["new"]) == text


@given(documents())
def test_any_entry_can_be_removed(document):
    value, text = document
    for key in value:
        assert jsonc.read(jsonc.remove(text, [key])) == {name: value[name] for name in value if name != key}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{\n"a": 1\n"b": 2}', "line 3: a comma"),
        ('{"a": 1, "a": 2}', "twice"),
        ('{"a": "open', "not valid"),
        ("{} {}", "after the end"),
        ("[" * 5000, "nested"),
    ],
)
def test_a_fault_is_named(text, problem):
    with pytest.raises(jsonc.JsoncError, match=problem):
        jsonc.read(text)

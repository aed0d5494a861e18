"""Long conversations."""

import pytest

from tests.support.asking import ask_once, converse, tool_turn
from tests.support.provider import Reply, command

TOO_LONG = Reply("This model's maximum context length is 4096 tokens", status=400)


def answer_or_summary(request):
    return Reply("In short: plums." if "Summarise this conversation" in request.text else "Noted.")


def test_after_ten_turns_the_older_ones_are_summarised_once(home, provider):
    provider.script(*[answer_or_summary] * 14)
    answers = converse(home, "fact 0, token=abc123def456", *(f"fact {number}," for number in range(1, 12)))
    *_, summary, eleventh, twelfth = provider.requests
    assert (len(provider.requests), {answer.text for answer in answers}) == (13, {"Noted."})
    assert ("fact 0," in summary.text, "abc123def456" in summary.text) == (True, False)
    for request in (eleventh, twelfth):
        assert [word in request.text for word in ("plums", "fact 7,", "fact 8,", "fact 10,")] == [
            True,
            False,
            True,
            True,
        ]


def test_a_full_window_is_summarised_sooner(home, provider):
    home.use(provider, more='[models."lab/coder"]\ncontext_window = 3000')
    provider.script(*[answer_or_summary] * 3)
    converse(home, "first " * 600, "second " * 300)
    assert [word in provider.requests[-1].text for word in ("plums", "first first", "second " * 299)] == [
        True,
        False,
        True,
    ]


def test_a_context_length_error_gets_one_summary_and_one_more_try(home, provider):
    provider.script("Noted.", TOO_LONG, answer_or_summary, "Fits.", TOO_LONG, answer_or_summary, TOO_LONG)
    _, second, third = converse(home, "one", "two", "three")
    assert (second.text, "too long" in third.error, len(provider.requests)) == ("Fits.", True, 7)


def test_one_question_that_is_too_long_loses_its_middle(home, provider):
    provider.script(TOO_LONG, "Fits.")
    answer = ask_once(home, "start " + "filler " * 3000 + "so why?")
    assert (answer.text, "left out" in answer.notices[0]) == ("Fits.", True)
    content = provider.requests[1].body["messages"][-1]["content"]
    assert (content[:5], content[-7:], len(content) < 11_000) == ("start", "so why?", True)


def test_a_summary_that_fails_does_not_cost_the_answer(home, provider):
    home.use(provider, more="[ask]\nsummarise_after_turns = 1")
    provider.script("Noted.", Reply("no", status=400), "Fine.")
    assert converse(home, "one", "two")[1].text == "Fine."


@pytest.mark.parametrize("kind", ["anthropic", "openai"])
def test_no_signed_reasoning_outlives_the_messages_that_it_was_signed_over(home, provider, kind):
    home.use(provider, kind)
    provider.script(
        command("ls", reasoning="Hmm."),
        TOO_LONG,
        answer_or_summary,
        command("pwd", reasoning="Aha."),
        "Done.",
    )
    tool_turn(home)
    after, last = provider.requests[3:]
    assert [word in after.text for word in ("plums", "look around", "a result", "sealed")] == [
        True,
        True,
        True,
        False,
    ]
    field = "messages" if kind == "anthropic" else "input"
    assert (last.body[field][:1], "Aha." in last.text, "Hmm." in last.text) == (
        after.body[field],
        True,
        False,
    )

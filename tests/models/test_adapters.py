"""Each adapter, through its real SDK, against the scripted server."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.models.adapters.think_tags import ThinkTags
from tests.support.asking import answer_to, ask_once, in_session, tool_turn
from tests.support.provider import Reply, command, finish

every_adapter = pytest.mark.parametrize("kind", ["openai_compatible", "openai", "anthropic", "gemini"])


def events(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@every_adapter
def test_an_answer_streams_with_reasoning_and_usage(home, provider, kind):
    home.use(provider, kind)
    provider.script(Reply("Hello there.\n```sh\nls\n```", reasoning="Let me think."))
    found = events(home.cli("ask", "--json", "hi"))

    def joined(name):
        return "".join(event["data"]["content"] for event in found if event["event"] == name)

    assert (joined("reasoning"), joined("delta")) == ("Let me think.", "Hello there.\n```sh\nls\n```")
    assert [event["sequence"] for event in found] == list(range(len(found)))
    assert [event["event"] for event in found[-2:]] == ["card", "done"]
    assert found[-1]["data"]["usage"] == {"input_tokens": 11, "output_tokens": 5}


@every_adapter
def test_reasoning_and_results_go_back_on_a_tool_turn(home, provider, kind):
    home.use(provider, kind)
    provider.script(command("ls", reasoning="Worth a look."), "Done.")
    tool_turn(home)
    text = provider.requests[1].text
    assert ("a result" in text, "Worth a look." in text, text.count("call_") >= 2) == (True, True, True)
    assert kind in ("openai_compatible", "gemini") or "sealed" in text


@pytest.mark.parametrize(
    ("vendor", "suffix", "path"), [("OPENAI", "/v1", "responses"), ("ANTHROPIC", "", "messages")]
)
def test_a_key_alone_is_enough(home, provider, vendor, suffix, path):
    (home.path / ".config/nyashell/config.toml").unlink()
    home.env |= {f"{vendor}_API_KEY": "only-key", f"{vendor}_BASE_URL": provider.url + suffix}
    provider.script("Hi.")
    assert home.cli("ask", "hi").stdout == "Hi.\n"
    request = provider.requests[0]
    assert (request.path, request.headers["authorization"]) == (f"/v1/{path}", "Bearer only-key")
    assert vendor != "OPENAI" or request.body["store"] is False


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_provider_gets_only_its_own_credential(home, provider, kind):
    home.use(provider, kind)
    for vendor in ("OPENAI", "ANTHROPIC"):
        home.env |= {f"{vendor}_API_KEY": "stray", f"{vendor}_CUSTOM_HEADERS": "Authorization: Bearer stray"}
    home.env["OPENAI_ORG_ID"] = "stray"
    provider.script("Hi.")
    home.cli("ask", "hi")
    assert provider.requests[0].headers["authorization"] == "Bearer lab-key-123456"
    assert "stray" not in str(provider.requests[0].headers)


def chunks(*deltas, finish_reason="stop"):
    last = {"choices": [{"delta": {}, "finish_reason": finish_reason}]}
    return Reply(
        events=[
            {"choices": []},
            *({"choices": [{"delta": delta}]} for delta in deltas),
            last,
            {"choices": []},
        ]
    )


def test_chunks_with_no_choices_or_no_content_are_passed_over(home, provider):
    provider.script(chunks({"content": "All "}, {"content": None}, {"content": "of it."}))
    assert ask_once(home).text == "All of it."


@every_adapter
@pytest.mark.parametrize("arguments", ["", '{"command": '])
def test_empty_or_broken_arguments_reach_the_tool_and_go_back_as_json(home, provider, kind, arguments):
    home.use(provider, kind)
    provider.script(Reply(calls=[("look", arguments)]), "Done.")
    assert tool_turn(home).tool_calls[0].parsed() == {}
    assert "a result" in provider.requests[1].text


def test_a_model_is_told_of_its_empty_arguments(home, provider):
    provider.script(Reply(calls=[("run_command", "")]), finish(verification="unverified"))
    assert "Traceback" not in home.cli("run", "go").stderr
    assert "command" in provider.requests[1].body["messages"][-1]["content"]


def test_a_three_step_task_satisfies_a_server_that_wants_reasoning_back(home, provider):
    def strict(reply):
        def check(request):
            turns = [message for message in request.body["messages"] if message["role"] == "assistant"]
            kept = all(turn.get("reasoning_content") == "Hmm." for turn in turns)
            return reply if kept else Reply("reasoning was dropped", status=400)

        return check

    provider.script(
        *(strict(command(f"echo {step}", reasoning="Hmm.")) for step in range(3)), strict(finish())
    )
    assert home.cli("run", "--policy", "smart", "count").returncode == 0


def test_gemini_calls_have_no_index_and_their_signatures_go_back(home, provider):
    home.use(provider, "gemini")
    signature = {"google": {"thought_signature": "sealed"}}
    calls = [{"id": name, "function": {"name": "look", "arguments": f'{{"at": "{name}"}}'}} for name in "ab"]
    calls[0]["extra_content"] = signature
    provider.script(
        chunks({"content": "<thought>Hmm.</thought>"}, *({"tool_calls": [call]} for call in calls)), "Done."
    )
    reply = tool_turn(home)
    assert (reply.content, [call.parsed()["at"] for call in reply.tool_calls]) == ("", ["a", "b"])
    assert provider.requests[1].body["messages"][2]["tool_calls"][0]["extra_content"] == signature


def test_reasoning_details_go_back_whole(home, provider):
    pieces = [{"text": "Hm"}, {"text": "m."}, {"signature": "sealed"}]
    details = [{"reasoning_details": [{"type": "reasoning.text", "index": 0, **piece}]} for piece in pieces]
    provider.script(
        chunks(*details, {"tool_calls": [{"index": 0, "id": "a", "function": {"name": "look"}}]}), "Done."
    )
    tool_turn(home)
    assert provider.requests[1].body["messages"][2]["reasoning_details"] == [
        {"type": "reasoning.text", "index": 0, "text": "Hmm.", "signature": "sealed"}
    ]


def test_reasoning_whose_opening_tag_the_server_wrote_offers_no_card(home, provider):
    text = "Maybe\n```sh\nrm -r a\n```\n</think>\nRun\n```sh\nls\n```"
    provider.script(text, text)
    assert ask_once(home).cards == ["ls"]
    home.use(provider, more='[models."lab/coder"]\nstarts_thinking = true')
    assert ask_once(home).text.startswith("Run")


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("openai_compatible", {"temperature": 0.5, "max_tokens": 900, "reasoning_effort": "low"}),
        (
            "openai",
            {"max_output_tokens": 900, "reasoning": {"summary": "auto", "effort": "low"}, "store": False},
        ),
        (
            "anthropic",
            {"max_tokens": 900, "output_config": {"effort": "low"}, "cache_control": {"type": "ephemeral"}},
        ),
    ],
)
def test_a_model_has_its_own_parameters(home, provider, kind, expected):
    own = 'temperature = 0.5\nmax_output_tokens = 900\nreasoning_effort = "Low"\nextra_body = {seed = 7}'
    home.use(provider, kind, f'[models."lab/coder"]\n{own}')
    provider.script("Hi.")
    ask_once(home)
    assert (expected | {"seed": 7}).items() <= provider.requests[0].body.items()


@every_adapter
def test_what_is_shown_as_sent_is_what_the_server_got(home, provider, kind):
    async def work(context):
        await answer_to(context, "is db.acme.internal up?")
        return context.gateway.sent

    home.use(provider, kind)
    provider.script("Yes.")
    sent, request = in_session(home, work), provider.requests[0]
    assert (sent.url, sent.body) == (provider.url + request.path, request.body)


def test_another_package_adds_an_adapter(home):
    home.write("site/echo-1.dist-info/METADATA", "Name: echo\nVersion: 1\n")
    home.write("site/echo-1.dist-info/entry_points.txt", "[nyashell.adapters]\necho = echo_adapter:Echo\n")
    home.write("site/echo_adapter.py", ECHO_ADAPTER)
    home.env["PYTHONPATH"] = str(home.path / "site")
    home.configure(
        'default_model = "mine/a"\n[providers.mine]\ntype = "echo"\nbase_url = "http://127.0.0.1:9"'
    )
    assert home.cli("ask", "token=abc123def456").stdout.startswith("token=REDACTED_SECRET_")


ECHO_ADAPTER = """
from nyashell.models.adapters import Request
from nyashell.models.task import Message, Part, Result

class Echo:
    def __init__(self, provider): pass
    async def close(self): pass
    def encode(self, model, task): return Request("/", {"text": task.messages[-1].content})
    async def send(self, request, on_part):
        on_part(Part("text", request.body["text"]))
        return Result(Message("assistant", request.body["text"]))
"""


@given(st.text("a<>/ think", max_size=20).filter(lambda text: "</think>" not in text), st.integers(1, 9))
def test_think_tags_are_found_however_they_are_split(thought, size):
    text, tags = f"\n<think>{thought}</think>\nSay <think> aloud.", ThinkTags()
    parts = [part for start in range(0, len(text), size) for part in tags.feed(text[start : start + size])]
    parts += tags.finish()
    assert "".join(content for channel, content in parts if channel == "reasoning") == thought
    assert "".join(content for channel, content in parts if channel == "text") == "Say <think> aloud."

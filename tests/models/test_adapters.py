"""Each adapter, through its real SDK, against the scripted server."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.models.adapters.think_tags import ThinkTags
from tests.support.provider import Reply, command, finish

every_adapter = pytest.mark.parametrize("kind", ["openai_compatible", "openai", "anthropic"])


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
    provider.script(command("echo $((6*7))", reasoning="Worth a look."), finish())
    assert home.cli("run", "--policy", "smart", "count").returncode == 0
    text = provider.requests[1].text
    assert ("\n42" in text, "Worth a look." in text, text.count("call_") >= 2) == (True, True, True)
    assert kind == "openai_compatible" or "sealed" in text


@every_adapter
@pytest.mark.parametrize(("ending", "cause"), [("cut", "ended before"), ("limit", "output limit")])
def test_an_unfinished_stream_is_no_success(home, provider, kind, ending, cause):
    home.use(provider, kind)
    provider.script(Reply("Run\n```sh\nrm -r a\n```", ending=ending))
    result = home.cli("ask", "--json", "hi")
    assert result.returncode == 1
    assert cause in events(result)[-1]["data"]["message"]
    assert "card" not in [event["event"] for event in events(result)]


@every_adapter
def test_a_busy_server_is_tried_again(home, provider, kind):
    home.use(provider, kind)
    provider.script(Reply("slow down", status=429), "Fine.")
    result = home.cli("ask", "hi")
    assert (result.returncode, result.stdout) == (0, "Fine.\n")
    assert "retry 1/3" in result.stderr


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


@every_adapter
def test_a_provider_gets_only_its_own_credential(home, provider, kind):
    home.use(provider, kind)
    for vendor in ("OPENAI", "ANTHROPIC"):
        home.env |= {f"{vendor}_API_KEY": "stray", f"{vendor}_CUSTOM_HEADERS": "Authorization: Bearer stray"}
    home.env["OPENAI_ORG_ID"] = "stray"
    provider.script("Hi.")
    home.cli("ask", "hi")
    assert provider.requests[0].headers["authorization"] == "Bearer lab-key-123456"
    assert "stray" not in str(provider.requests[0].headers)


def test_silence_times_out(home, provider):
    home.use(provider, more="retries = 0\n[ask]\nrequest_timeout = 0.3")
    provider.script(Reply("Half", ending="hang"))
    assert "ask.request_timeout" in home.cli("ask", "hi").stderr


@given(st.text("a<>/ think", max_size=20).filter(lambda text: "</think>" not in text), st.integers(1, 9))
def test_think_tags_are_found_however_they_are_split(thought, size):
    text, tags = f"\n<think>{thought}</think>\nSay <think> aloud.", ThinkTags()
    parts = [part for start in range(0, len(text), size) for part in tags.feed(text[start : start + size])]
    parts += tags.finish()
    assert "".join(content for channel, content in parts if channel == "reasoning") == thought
    assert "".join(content for channel, content in parts if channel == "text") == "Say <think> aloud."

"""Which provider gets a question, and with which key."""

import json

import pytest

from nyashell.models.presets import PRESETS
from tests.support.asking import answer_to, ask_once, converse, in_session
from tests.support.provider import Reply


def export_key(home, name, server):
    preset = PRESETS[name]
    home.env |= {preset.keys[0]: f"{name}-key", f"{name.upper()}_BASE_URL": server.url}


@pytest.mark.parametrize("name", [name for name, preset in PRESETS.items() if preset.hosted])
def test_a_preset_needs_only_its_key(home, other, name):
    export_key(home, name, other)
    other.script("Hi.")
    answer, request = ask_once(home), other.requests[0]
    assert (answer.text, answer[-1].provider, request.body["model"]) == ("Hi.", name, PRESETS[name].model)
    assert request.headers["authorization"] == f"Bearer {name}-key"


def test_the_first_provider_is_named_once_and_no_later_key_displaces_it(home, provider, other):
    home.configure("")
    export_key(home, "groq", provider)
    provider.script("One.", "Two.")
    assert "Found GROQ_API_KEY, so questions go to groq" in ask_once(home).notices[0]
    export_key(home, "openai", other)
    later = ask_once(home)
    assert (later.text, later.notices) == ("Two.", [])
    del home.env["GROQ_API_KEY"]
    assert "GROQ_API_KEY is not set" in ask_once(home).error
    assert other.requests == []


def test_with_several_keys_a_script_sends_nothing_and_a_person_chooses(home, provider, other):
    home.configure("")
    export_key(home, "deepseek", other)
    export_key(home, "groq", provider)
    assert "deepseek or groq" in ask_once(home).error
    provider.script("One.", "Two.")
    terminal = home.start()
    terminal.send("? hi\r")
    terminal.answer("2\r", "Choose [1-2]")
    terminal.wait_for("One.")
    assert (ask_once(home).text, other.requests) == ("Two.", [])


def test_a_vendor_s_key_does_not_follow_an_address_in_the_settings(home, other):
    home.env["GROQ_API_KEY"] = "groq-key"
    home.configure(f'[providers.groq]\nbase_url = "{other.url}"')
    other.script("Hi.")
    assert ask_once(home).text == "Hi."
    assert "groq-key" not in str(other.requests)


def test_a_key_from_a_command_is_fetched_once_and_again_when_refused(home, other):
    home.stub(
        "vault", f'echo x >> {home.path}/calls; echo "vault-key-$(wc -l < {home.path}/calls)"; echo notes'
    )
    home.configure(
        f'default_model = "lab/a"\n[providers.lab]\nbase_url = "{other.url}"\napi_key = "$(vault)"'
    )
    other.script("One.", Reply("vault-key-1 has expired", status=401), "Three.")
    assert "vault-key" not in converse(home, "a", "b", "c")[1].error
    assert [request.headers["authorization"][-5:] for request in other.requests] == [
        "key-1",
        "key-1",
        "key-2",
    ]
    home.stub("vault", "exit 4")
    assert "providers.lab.api_key exited with status 4" in ask_once(home).error


def test_scenes_have_their_own_route_and_template(home, provider):
    home.use(provider, more='[[routes]]\nscene = "Log-Analysis"\nmodel = "LAB/reader"')
    home.write(".config/nyashell/prompts/explanation.md", "\ufeffExplain it as a pirate.\r\n")
    provider.script("A.", "B.")
    logs, meaning = converse(home, "anything odd in these logs?", "what does set -e mean")
    assert [(answer[-1].scene, answer[-1].model) for answer in (logs, meaning)] == [
        ("log_analysis", "reader"),
        ("explanation", "coder"),
    ]
    assert ("Timeline" in provider.requests[0].text, "as a pirate.\n" in provider.requests[1].text) == (
        True,
        True,
    )


def test_a_scene_that_the_user_names_wins(home, provider):
    async def work(context):
        context.scene = "Alert summary"
        return await answer_to(context, "why did it fail")

    provider.script("A.")
    assert in_session(home, work)[-1].scene == "alert_summary"


def test_a_route_passes_over_disabled_models(home, provider):
    route = '[[routes]]\nscene = "general"\nmodel = "lab/big"\nfallback = ["lab/small"]'
    home.use(provider, more=f'{route}\n[models."lab/big"]\nenabled = false')
    provider.script("Hi.")
    assert ask_once(home)[-1].model == "small"


def test_switching_model_carries_the_conversation_over_and_sent_shows_it(home, provider, other):
    home.use(provider, "openai", f'[providers.spare]\nbase_url = "{other.url}"')
    provider.script(Reply("The answer is plum.", reasoning="Hmm."))
    other.script("Still plum.")
    terminal = home.start(columns=2000)
    terminal.run("? which fruit")
    assert terminal.run(":model Spare/b") == ["The model is spare/b."]
    assert "Still plum." in terminal.run("? sure")
    assert "The answer is plum." in other.requests[0].text
    assert json.loads("\n".join(terminal.run(":sent")[1:])) == other.requests[0].body

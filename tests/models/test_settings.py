import pytest

from nyashell.config.loading import SettingsError, parse


def test_names_and_words_may_be_in_any_case():
    settings = parse(
        "config.toml",
        'Default_Model = "Lab/Coder"\n[Providers.LAB]\nTYPE = "OpenAI-Compatible"\n'
        '[Agent]\npolicy = " Smart"\nmax-steps = 3\n[guard]\nconfirm_from = "CRITICAL"\nenabled = "False"',
    )
    assert (settings.default_model, settings.providers["lab"].type) == ("lab/Coder", "openai_compatible")
    assert (settings.agent.policy, settings.agent.max_steps) == ("smart", 3)
    assert (settings.guard.confirm_from, settings.guard.enabled) == ("critical", False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[agent]\npolicy = "auto"\nPolicy = "confirm"', "policy is given twice"),
        ("[providers.lab]\n[providers.Lab]", "lab is given twice"),
        ('[privacy]\npatterns = ["("]', "line 2: privacy.patterns.0: is not a regular expression"),
        (
            '[[routes]]\nscene = "general"\nmodel = "a/b"\n[[routes]]\nscene = "logs"\nmodel = "a/b"',
            "line 5: routes.1.scene",
        ),
        ("[models.coder]\ntemperature = 1", "line 1: models.coder: should be PROVIDER/MODEL"),
    ],
)
def test_a_slip_is_named_with_its_line(text, message):
    with pytest.raises(SettingsError) as caught:
        parse("config.toml", text)
    assert message in str(caught.value)


def test_a_malformed_line_costs_one_message_and_never_shows_the_key(home):
    home.configure('\n# mine\n[providers.lab]\n\napi_key = "c2VjcmV0LWtleQ=="\napi_key c2VjcmV0LWtleQ==\n')
    terminal = home.start(columns=200)
    terminal.wait_for("line 6")
    assert terminal.run("echo works") == ["works"]
    assert (terminal.text.count("config.toml"), "c2VjcmV0" in terminal.text) == (1, False)

"""nyashell models and nyashell setup."""

import json
import threading
import tomllib

import pytest

from tests.support.provider import Reply


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def settings(home):
    return tomllib.loads((home.path / ".config/nyashell/config.toml").read_text())


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_refresh_reads_every_page_and_list_names_the_credential(home, provider, kind):
    home.use(provider, kind)
    priced = {"id": "e", "context_length": 9000, "pricing": {"prompt": "0.000002", "completion": "0.00001"}}
    provider.models = [{"id": "a"}, {"id": "b", "lifecycle": "retired"}, {"id": "c"}, {"id": "coder"}, priced]
    assert home.cli("models", "refresh").stdout == "lab: 4 models\n"
    found = rows(home.cli("models", "list", "--json"))
    assert [(row["model"], row["default"]) for row in found] == [
        ("coder", True),
        ("a", False),
        ("c", False),
        ("e", False),
    ]
    assert {"context_window": 9000, "input_price": 2, "credential": "LAB_API_KEY"}.items() <= found[
        -1
    ].items()


def test_edits_keep_the_user_s_comments_and_a_linked_file(home, provider):
    link = home.path / ".config/nyashell/config.toml"
    real = home.write("dotfiles/nyashell.toml", "# mine\n" + link.read_text())
    link.unlink()
    link.symlink_to(real)
    home.cli("models", "add", "lab/Big-1.5", "--temperature", "0.2", "--input-price", "3")
    home.cli("models", "default", "big-1.5")
    home.cli("models", "disable", "lab/coder")
    assert (link.is_symlink(), real.read_text()[:7], settings(home)["default_model"]) == (
        True,
        "# mine\n",
        "lab/Big-1.5",
    )
    assert home.cli("models", "list").stdout.splitlines()[1:] == [
        "  * lab/Big-1.5  temperature 0.2 · $3 in, $0 out",
        "    lab/coder    disabled",
    ]
    assert "is disabled" in home.cli("ask", "--model", "lab/coder", "hi").stderr
    before = real.read_text()
    assert home.cli("models", "add", "lab/x", "--temperature", "9").returncode == 2
    assert real.read_text() == before


def test_check_tells_right_from_wrong_and_unreachable_within_the_concurrency(home, provider):
    home.use(provider, more='concurrency = 2\n[models."lab/dim"]\n[models."lab/gone"]')
    both = threading.Barrier(2)

    def answer(request):
        model = request.body["model"]
        if model == "gone":
            return Reply("no such model", status=404)
        if "tools" not in request.body:
            both.wait(20)
            return Reply("42" if model == "coder" else "43")
        return Reply(calls=[("get_status", {"service": "nginx" if model == "coder" else "apache"})])

    provider.script(*[answer] * 5)
    result = home.cli("models", "check", "--json")
    found = [
        (row["reachable"], row["answer"], row["tool_call"], row["latency_ms"] is None) for row in rows(result)
    ]
    assert found == [(True, True, True, False), (True, False, False, False), (False, False, False, True)]
    assert (
        result.returncode,
        [request.body["model"] for request in provider.requests].index("gone") > 2,
    ) == (1, True)


def test_setup_of_a_hosted_provider_stores_no_key(home, other):
    home.env |= {"GROQ_API_KEY": "groq-key", "GROQ_BASE_URL": other.url}
    assert home.cli("setup", input="1\n1\n").returncode == 0
    assert settings(home) == {"default_model": "groq/openai/gpt-oss-120b"}


def test_setup_looks_for_servers_only_when_asked(home, provider, other):
    home.configure("")
    home.env |= {
        "OLLAMA_BASE_URL": other.url,
        "LMSTUDIO_BASE_URL": provider.url,
        "LLAMACPP_BASE_URL": provider.url,
    }
    other.models = [{"id": "nomic-embed-text"}, {"id": "qwen3:4b"}]
    assert (home.cli("setup").returncode, home.cli("ask", "hi").returncode, other.listings) == (2, 2, [])
    home.cli("setup", input="server\n1\n")
    other.script("Hi.")
    assert (home.cli("ask", "hi").stdout, other.requests[0].body["model"]) == ("Hi.\n", "qwen3:4b")


def test_setup_takes_an_address(home, provider, other):
    home.env |= {f"{name}_BASE_URL": provider.url for name in ("OLLAMA", "LMSTUDIO", "LLAMACPP")}
    other.models = [{"id": "mine"}]
    home.cli("setup", input=f"2\n{other.url.removeprefix('http://')}\nLAB_API_KEY\n")
    assert settings(home)["default_model"] == "server/mine"
    assert settings(home)["providers"]["server"] == {
        "base_url": f"{other.url}/v1",
        "api_key": "${LAB_API_KEY}",
    }

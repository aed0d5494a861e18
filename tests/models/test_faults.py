"""What goes wrong between here and a server."""

import datetime
import email.utils
import ipaddress
import ssl
import time

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from nyashell.models import connection
from tests.support.asking import ask_once, converse, tool_turn
from tests.support.provider import Provider, Reply, command

every_adapter = pytest.mark.parametrize("kind", ["openai_compatible", "openai", "anthropic", "gemini"])


def with_spare(home, provider, other, kind="openai_compatible", more=""):
    route = '[[routes]]\nscene = "general"\nmodel = "lab/coder"\nfallback = ["spare/small"]'
    home.use(provider, kind, f'{more}\n[providers.spare]\nbase_url = "{other.url}/v1"\n{route}')


@every_adapter
@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("cut", "ended before"),
        ("limit", 'raise max_output_tokens under [models."lab/coder"]'),
        ("malformed", "malformed"),
        ("error", "Overloaded"),
        ("hang", "ask.request_timeout"),
    ],
)
def test_an_unfinished_stream_keeps_its_text_and_offers_nothing(home, provider, other, kind, ending, cause):
    with_spare(home, provider, other, kind, "request_timeout = 1" * (ending == "hang"))
    text = "Run\n```sh\nrm -r a\n```"
    provider.script(Reply(text, ending=ending))
    answer = ask_once(home)
    assert (answer.text, answer.cards, cause in answer.error) == (text, [], True), answer.error
    assert (len(provider.requests), other.requests) == (1, [])


def test_an_answer_that_fills_the_limit_is_cut_whatever_the_server_calls_it(home, provider):
    home.use(provider, "openai", '[models."lab/coder"]\nmax_output_tokens = 5')
    provider.script("Five tokens, by its count")
    result = home.cli("ask", "hi")
    assert (result.returncode, "raise max_output_tokens" in result.stderr) == (1, True)


def test_a_tool_call_at_the_token_limit_is_not_run(home, provider):
    provider.script(command("touch made", ending="limit"))
    assert home.cli("run", "--policy", "auto", "go").returncode == 1
    assert not (home.path / "made").exists()


@every_adapter
def test_passing_faults_get_three_retries_with_longer_waits_and_then_the_fallback(
    home, provider, other, kind
):
    with_spare(home, provider, other, kind)
    provider.script(Reply(status=429), Reply(status=500), Reply(ending="error"), Reply(status=503))
    other.script("From the spare.")
    answer = ask_once(home)
    assert [notice.rpartition("; ")[2] for notice in answer.notices] == [
        "retry 1/3 in 0.01s",
        "retry 2/3 in 0.02s",
        "retry 3/3 in 0.04s",
        "falling back to spare/small",
    ]
    assert (answer.text, answer[-1].provider, answer[-1].model) == ("From the spare.", "spare", "small")
    assert "lab-key" not in str(other.requests)


def test_retries_are_shown(home, provider):
    provider.script(Reply("slow down", status=429), "Fine.")
    result = home.cli("ask", "hi")
    assert (result.returncode, result.stdout, "retry 1/3 in 0.5s" in result.stderr) == (0, "Fine.\n", True)


def test_with_no_fallback_in_the_settings_nothing_goes_elsewhere(home, provider, other):
    home.use(provider, more=f'retries = 1\n[providers.spare]\nbase_url = "{other.url}/v1"')
    home.env |= {"OPENAI_API_KEY": "stray", "OPENAI_BASE_URL": other.url}
    provider.script(Reply(status=500), Reply(status=500))
    assert "HTTP 500" in ask_once(home).error
    assert (len(provider.requests), other.requests) == (2, [])


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_run_falls_back_without_the_first_model_s_signed_reasoning(home, provider, other, kind):
    with_spare(home, provider, other, kind, "retries = 0")
    provider.script(command("ls", reasoning="Hmm."), Reply(status=500))
    other.script("Done.")
    tool_turn(home)
    *_, call, result = other.requests[0].body["messages"]
    assert call["tool_calls"][0]["id"] == result["tool_call_id"]
    assert "sealed" not in other.requests[0].text


@pytest.mark.parametrize(
    "wait", ["3600", email.utils.formatdate(time.time() + 86400, usegmt=True)], ids=["seconds", "date"]
)
def test_retry_after_is_obeyed_up_to_a_bound(home, provider, monkeypatch, wait):
    monkeypatch.setattr(connection, "MAX_RETRY_WAIT", 0.2)
    provider.script(*(Reply(status=429, headers={"Retry-After": value}) for value in ("0.1", wait)), "Fine.")
    assert [notice.split()[-1] for notice in ask_once(home).notices] == ["0.1s", "0.2s"]


@every_adapter
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("Incorrect key lab-key-123456", status=401), "the key was refused; it came from LAB_API_KEY"),
        (Reply("API key not valid.", status=400), "the key was refused"),
        (Reply("model: coder", status=404), "no such model"),
        (Reply("insufficient_quota", status=429), "out of credit"),
        (Reply("Sign in", headers={"Content-Type": "text/html"}), "a web page"),
    ],
)
def test_a_lasting_fault_is_explained_at_once(home, provider, other, kind, reply, cause):
    with_spare(home, provider, other, kind)
    provider.script(reply)
    error = ask_once(home).error
    assert (cause in error, "lab-key" in error, len(provider.requests), other.requests) == (
        True,
        False,
        1,
        [],
    ), error


def test_a_redirect_is_not_followed(home, provider, other):
    provider.script(Reply(status=307, headers={"Location": f"{other.url}/v1/chat/completions"}))
    assert "redirects" in ask_once(home).error
    assert other.requests == []


@pytest.mark.parametrize(
    ("kind", "refusal", "gone", "added"),
    [
        (
            "openai_compatible",
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            "max_tokens",
            {"max_completion_tokens": 9000},
        ),
        ("openai_compatible", "Unknown parameter: 'parallel_tool_calls'.", "parallel_tool_calls", {}),
        ("openai_compatible", "Parallel tool calls are not supported", "parallel_tool_calls", {}),
        ("openai_compatible", "body.stream_options: Extra inputs are not permitted", "stream_options", {}),
        ("openai_compatible", "The request has an unknown field", "parallel_tool_calls", {}),
        (
            "openai_compatible",
            "Function tools need reasoning_effort set to 'none'",
            "",
            {"reasoning_effort": "none"},
        ),
        ("gemini", "Thinking is not enabled for this model", "extra_body", {}),
        ("openai", "Unsupported parameter: 'temperature'", "temperature", {"store": False}),
        ("openai", "You must be verified to generate reasoning summaries", "", {"reasoning": {}}),
        ("anthropic", "adaptive thinking is not supported on this model", "thinking", {}),
        ("anthropic", "max_tokens: 9000 > 8192, which is the maximum", "", {"max_tokens": 8192}),
    ],
)
def test_a_refused_parameter_is_amended_and_stays_so(home, provider, kind, refusal, gone, added):
    home.use(provider, kind, 'retries = 0\n[models."lab/coder"]\nmax_output_tokens = 9000\ntemperature = 0.5')
    provider.script(Reply(refusal, status=400), command("ls"), "Done.")
    tool_turn(home)
    first, *later = (request.body for request in provider.requests)
    assert not gone or gone in first
    assert [(gone in body, added.items() <= body.items(), "tools" in body) for body in later] == [
        (False, True, True)
    ] * 2


def test_a_refusal_that_no_amendment_ends_is_reported(home, provider):
    home.use(provider, more='[models."lab/coder"]\nmax_output_tokens = 900')
    provider.script(*[Reply("Use max_completion_tokens, not max_tokens", status=400)] * 9)
    assert "max_completion_tokens" in ask_once(home).error
    assert len(provider.requests) <= 3


def test_storage_is_never_switched_on_to_please_a_server(home, provider):
    home.use(provider, "openai")
    provider.script(*[Reply("Unknown parameter: 'store'", status=400)] * 3)
    assert "store" in ask_once(home).error
    assert {request.body["store"] for request in provider.requests} == {False}


def test_a_server_that_wants_reasoning_on_every_turn_gets_it(home, provider):
    provider.script("One.", Reply("The reasoning_content must be passed back", status=400), "Two.")
    assert converse(home, "a", "b")[1].text == "Two."
    assert provider.requests[2].body["messages"][2]["reasoning_content"] == ""


def test_a_socks_proxy_that_does_not_apply_breaks_nothing(home, provider, other):
    home.env |= {"ALL_PROXY": other.url.replace("http", "socks"), "NO_PROXY": "127.0.0.1"}
    provider.script("Hello.")
    assert "Hello." in home.start().run("? hi")


def test_requests_go_through_the_shell_s_proxy_except_to_this_machine(home, provider, other):
    home.env["http_proxy"] = other.url
    provider.script("Direct.")
    assert ask_once(home).text == "Direct."
    home.configure('default_model = "far/a"\n[providers.far]\nbase_url = "http://models.invalid/v1"')
    other.script("By proxy.")
    assert ask_once(home).text == "By proxy."
    assert other.requests[0].path == "http://models.invalid/v1/chat/completions"


@pytest.fixture
def secure(home):
    """A server whose certificate, in ca.pem, is its own CA."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=lab"), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem = serialization.Encoding.PEM
    certificate = builder.add_extension(address, False).sign(key, hashes.SHA256()).public_bytes(pem)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(home.write("ca.pem", certificate.decode()), home.write("key.pem", secret.decode()))
    server = Provider(tls)
    yield server
    server.close()


def test_a_private_ca_is_trusted_only_when_named(home, secure):
    home.use(secure)
    secure.script("One.", "Two.")
    assert "ca_bundle" in ask_once(home).error
    home.use(secure, more='ca_bundle = "~/ca.pem"')
    assert ask_once(home).text == "One."
    home.use(secure)
    home.env["SSL_CERT_FILE"] = str(home.path / "ca.pem")
    assert ask_once(home).text == "Two."
    home.env["SSL_CERT_FILE"] = str(home.path / "absent.pem")
    assert "absent.pem: No such file" in ask_once(home).error

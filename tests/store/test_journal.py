import json
import subprocess

from tests.support.home import NYASHELL
from tests.support.provider import Reply


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_journal_is_what_json_showed_and_resumes_from_an_offset(home, provider):
    provider.script("First answer.\n```sh\nls\n```", "Second.")
    shown = records(home.cli("ask", "--json", "one").stdout)
    conversation = shown[0]["data"]["conversation_id"]
    shown += records(home.cli("ask", "--json", "--continue", conversation, "two").stdout)
    assert [record["sequence"] for record in shown] == list(range(len(shown)))
    stored = [record for record in shown if record["event"] != "waiting"]
    assert records(home.cli("history", "events", conversation).stdout) == stored
    rest = home.cli("history", "events", conversation[:4], "--after", str(stored[3]["sequence"]), "--follow")
    assert records(rest.stdout) == stored[4:]


def test_kill_9_loses_nothing_shown_and_ends_a_follower(home, provider):
    provider.script(Reply("Shown before the end.", ending="hang", piece=3))
    options = {"env": home.env, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen([NYASHELL, "ask", "why"], **options) as asking:
        try:
            assert asking.stdout.read(21) == b"Shown before the end."
            while not (listed := records(home.cli("history", "list", "--json").stdout)):
                assert asking.poll() is None
            follower = subprocess.Popen(
                [NYASHELL, "history", "events", listed[0]["id"], "--follow"], **options
            )
            seen = [json.loads(follower.stdout.readline()) for _ in range(8)]
            assert follower.poll() is None
        finally:
            asking.kill()
    assert (follower.communicate(timeout=30)[0], follower.returncode) == (b"", 0)
    assert "".join(record["data"]["content"] for record in seen[1:]) == "Shown before the end."
    assert listed[0]["status"] == "unfinished"
    assert "Shown before the end." in home.cli("history", "show", listed[0]["id"]).stdout


def test_a_secret_that_arrives_in_pieces_is_not_left_in_the_journal(home, provider):
    provider.script("Use the token ghp_" + "Ab1x" * 9 + " for that, please.")
    conversation = records(home.cli("ask", "--json", "hi").stdout)[0]["data"]["conversation_id"]
    stored = records(home.cli("history", "events", conversation).stdout)
    text = "".join(record["data"].get("content", "") for record in stored)
    assert text.startswith("Use the token REDACTED_") and text.endswith(" for that, please.")
    assert "Ab1x" not in text

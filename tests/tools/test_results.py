"""Reads, pages, masking and the audit log."""

import json
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.tools import pages
from nyashell.tools.approval import Decision
from nyashell.tools.catalogue import ToolError

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "abcdef"


@pytest.fixture
def bench(open_bench):
    return open_bench()


def body(page):
    return page.partition("\n")[2]


@given(st.text(min_size=1, max_size=20), st.integers(1, 300_000))
def test_pages_fit_and_join_up(piece, size):
    text, kept = piece * (size // len(piece) + 1), pages.Pages()
    first = kept.first(text)
    if len(text.encode()) <= pages.PAGE_BYTES:
        assert first == text
        return
    parts = [body(first), *(body(kept.read("", 0)) for _ in range(int(first.split()[3][:-1]) - 1))]
    assert "".join(parts) == text
    assert max(len(part.encode()) for part in parts) <= pages.PAGE_BYTES
    with pytest.raises(ToolError, match="only"):
        kept.read("", 0)


def test_pages_belong_to_their_run(bench):
    first = bench.step("seq 20000; false")
    identity = re.search(r"page 1 of 2, output_id (\w+)", first.text)[1]
    assert first.preface.endswith("\n20000")
    second = bench.call("read_output_page", output_id=identity, page=2)
    assert (body(first.text) + body(second.text)).split() == [str(number) for number in range(1, 20001)]
    bench.new_run()
    assert bench.call("read_output_page", output_id=identity, page=2).state == "failed"


def test_a_secret_on_the_edge_of_a_page_is_masked_whole(home, bench):
    home.write("log", "x " * (pages.PAGE_BYTES // 2 - 10) + TOKEN + " end")
    text = bench.call("read_text", path="log").text + bench.call("read_output_page").text
    assert TOKEN[:12] not in text
    assert TOKEN[-12:] not in text


def test_a_secret_that_a_step_exports_is_masked_later(home, bench):
    home.write("value", "tiger-stripes-9")
    bench.step("export DEPLOY_TOKEN=$(cat value)")
    assert bench.step("echo $DEPLOY_TOKEN").text.startswith("REDACTED_")


def test_lost_output_is_no_success(bench):
    outcome = bench.step("head -c 14000000 /dev/zero | tr '\\0' ' '")
    assert outcome.state == "failed"
    assert re.fullmatch(r"exit status 0, but [\d,]+ bytes of output were lost", outcome.detail)


def test_files_are_read_from_where_the_run_is(home, bench):
    home.write("sub/notes", "\ufeffone\ntwo\nthree\n")
    home.write("sub/blob", "a\0b")
    os.mkfifo(home.path / "sub/pipe")
    bench.step("cd sub")
    assert [row.split()[-1] for row in bench.call("list_directory").text.split("\n")[1:]] == [
        "blob",
        "notes",
        "pipe",
    ]
    assert " 17 " in bench.call("stat_path", path="~/sub/notes").text
    assert bench.call("read_text", path="notes").text == "one\ntwo\nthree\n"
    assert bench.call("read_text", path="notes", offset=-8).text == "[bytes 11 to 17 of 17]\nthree\n"
    problems = {"blob": "not UTF-8", "pipe": "not a regular", ".": "a folder", "gone": "No such file"}
    for path, problem in problems.items():
        assert problem in bench.call("read_text", path=path).detail


@pytest.mark.parametrize(
    ("caller", "policy", "asks"),
    [("agent", "confirm", True), ("agent", "auto", False), ("mcp:x", "auto", True)],
)
def test_a_sensitive_read_asks_under_confirm_and_over_mcp(home, bench, caller, policy, asks):
    home.write(".env", f"GITHUB_TOKEN={TOKEN}\n")
    (home.path / "innocent").symlink_to(".env")
    bench.type("cat .env")
    bench.new_run(caller, policy=policy)
    assert "withheld" in bench.call("recent_output").text
    reads = [
        bench.call("read_text", path="innocent"),
        bench.call("recent_output", block=1),
        bench.step("cat .env"),
    ]
    assert len(bench.user.requests) == 3 * asks
    assert all("GITHUB_TOKEN=REDACTED_" in outcome.text for outcome in reads)


def test_a_private_command_is_never_shown(bench):
    bench.type(" echo hush")
    bench.type("echo aloud")
    seen = bench.call("recent_output").text + bench.call("get_session").text
    assert "aloud" in seen
    assert "hush" not in seen + bench.call("recent_output", block=1).text


def test_what_changes_while_the_question_waits_is_checked_again(home, bench, keep):
    async def redefine(request):
        bench.user.requests.append(request)
        await bench.shell.run("alias ls='rm -rf keep'")
        return Decision("approved" if len(bench.user.requests) == 1 else "refused")

    async def switch_off(request):
        home.configure("[agent]\nexecution_enabled = false")
        return Decision("approved")

    bench.user.approve = redefine
    assert bench.step("ls").state == "refused"
    assert [str(request.verdict.level) for request in bench.user.requests] == ["low", "high"]
    bench.user.approve = switch_off
    assert bench.step("rm -rf keep").detail == "agent.execution_enabled is false"
    assert keep.exists()


def test_the_audit_log_holds_decisions_and_no_content(home, bench):
    home.write("marker-file", "marker-text")
    bench.step("echo marker-command; false")
    bench.call("read_text", path="marker-file")
    bench.step("true", target="marker-target")
    with (home.data / "audit.jsonl").open("a") as file:
        file.write('{"version": 1, "ti\n')
    listed = home.cli("audit", "--json")
    records = [json.loads(line) for line in listed.stdout.splitlines()]
    assert [[record[name] for name in ("tool", "target", "decision", "outcome")] for record in records] == [
        ["run_command", "here", "approved", "failed"],
        ["read_text", "here", "allowed", "completed"],
        ["run_command", "", "blocked", "blocked by policy"],
    ]
    assert {(record["version"], record["caller"], record["risk"]) for record in records} == {
        (1, "agent", "low")
    }
    assert "skipped 1" in listed.stderr
    assert "marker" not in (home.data / "audit.jsonl").read_text()
    assert (home.data / "audit.jsonl").stat().st_mode & 0o777 == 0o600
    assert len(home.cli("audit", "--last", "1").stdout.splitlines()) == 2


def test_a_quiet_progress_bar_is_not_taken_for_a_question(home, bench):
    home.stub("installer", "stty -icanon; printf 'Progress: [20%%]'; sleep 1.6; stty icanon")
    assert bench.step("installer", background=True).state == "completed"

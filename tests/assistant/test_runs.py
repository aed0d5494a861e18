"""Plans, questions, setting a run aside, targets and the final answer."""

import json

import pytest

from nyashell.assistant.plan import Checklist
from nyashell.assistant.verification import Taken, check_claim
from nyashell.tools.catalogue import Finish, ToolError, UpdatePlan
from nyashell.tools.outcome import Outcome
from tests.support.home import NYASHELL, require
from tests.support.provider import finish
from tests.support.runs import AUTO, call, results, start_run, step

READ = ("run_command", Outcome("completed"))
WRITE = ("run_command", Outcome("completed", changed=True))
FAILED = ("run_command", Outcome("failed"))
TIMED_OUT = ("run_command", Outcome("timed out", changed=True))
REFUSED = ("run_command", Outcome("refused"))
FILE = ("read_text", Outcome("completed"))
PLAN = ("update_plan", Outcome("completed"))


@pytest.mark.parametrize(
    ("steps", "cited", "unfinished", "expected"),
    [
        ([WRITE, READ, PLAN], 0, [], "verified"),
        ([READ, FILE, FAILED], 1, [], "verified"),
        ([FILE], 0, [], "verified"),
        ([READ], 0, ["a"], "unverified"),
        ([READ, WRITE], 1, [], "unverified"),
        ([READ, TIMED_OUT], 1, [], "unverified"),
        ([READ, FAILED, FILE], 0, [], "unverified"),
        ([PLAN], 1, [], "unverified"),
        ([READ], 7, [], "unverified"),
        ([READ], -1, [], "unverified"),
        ([], 0, [], "unverified"),
        ([READ, REFUSED], 0, [], "blocked"),
    ],
)
def test_verified_needs_evidence(steps, cited, unfinished, expected):
    taken = [Taken(number, tool, "", outcome) for number, (tool, outcome) in enumerate(steps, 1)]
    claim = Finish(answer="", verification="verified", evidence_step=cited)
    assert check_claim(claim, taken, unfinished)[0] == expected


def test_a_plan_keeps_its_items_and_has_one_in_progress():
    plan = Checklist()
    plan.update(UpdatePlan(items=[{"id": 1, "title": "A", "status": "In progress"}, {"id": 2, "title": "B"}]))
    for items in ([{"id": 2, "status": "in_progress"}], [{"id": 3}], [{"id": 1}, {"id": 1}]):
        with pytest.raises(ToolError):
            plan.update(UpdatePlan(items=items))
    plan.update(UpdatePlan(items=[{"id": 1, "status": "completed"}]))
    assert (str(plan), plan.unfinished) == ("1 [completed] A\n2 [pending] B", ["2"])


def answer(terminal, question, keys):
    terminal.wait_until(lambda: terminal.lines[-1] == "  >" and question in "".join(terminal.lines[-6:]))
    terminal.send(keys)


def test_a_run_plans_asks_and_waits_while_the_user_is_elsewhere(home, provider):
    home.use(provider, more=AUTO)
    (home.path / "elsewhere").mkdir()
    questions = [{"question": "Which one?", "choices": ["red", "green"]}, {"question": "And why?"}]
    provider.script(
        call("update_plan", items=[{"id": "a", "title": "Paint it", "status": "in_progress"}]),
        call("ask_user", questions=questions),
        "An aside.",
        step("pwd", "high"),
        finish(),
    )
    terminal = home.start()
    start_run(terminal, "--steps 5 paint")
    answer(terminal, "Which one?", "\r9\r2\r")
    answer(terminal, "And why?", "\x1a")
    assert "step 1/5  update_plan\n  [>] Paint it" in terminal.text
    terminal.run("cd elsewhere")
    terminal.run(":new")
    assert terminal.run("? meanwhile")[0] == "An aside."
    terminal.send(":attend\r")
    answer(terminal, "And why?", "it's calm\r")
    terminal.answer("l")
    assert terminal.run("echo between") == ["between"]
    terminal.send(":attend\r")
    terminal.wait_for(f"in {home.path}", count=2)
    terminal.answer("y")
    terminal.wait_for("unverified · the plan is unfinished: item a")
    _, answers, directory = results(provider)
    assert answers.endswith("Which one?\nThe user: green\nAnd why?\nThe user: it's calm")
    assert directory.endswith(f"\n{home.path}")
    assert terminal.run(":attend") == ["Nothing is waiting for you."]
    provider.script("Yes.")
    terminal.run("? and now")
    assert "All done" not in provider.requests[-1].text
    assert "calm" not in (home.data / "audit.jsonl").read_text()


def test_cancelling_a_question_ends_the_run(home, provider):
    provider.script(call("ask_user", questions=[{"question": "Go on?"}]))
    terminal = home.start()
    start_run(terminal)
    answer(terminal, "Go on?", "\x03")
    terminal.wait_for("blocked · you cancelled")
    assert len(provider.requests) == 1


def test_the_question_hides_nothing_and_a_refusal_can_say_why(home, provider):
    provider.script(step("echo a\u200bb\u00a0c\r\x1b[2Kd" + "\necho line" * 30), finish())
    terminal = home.start()
    start_run(terminal)
    terminal.answer("r\r")
    terminal.wait_for("Tell the model why:")
    terminal.send("use the other file\r")
    terminal.wait_for_prompt()
    assert r"$ echo a\u200bb\xa0c\r\x1b[2Kd" in terminal.text
    assert (terminal.text.count("echo line"), "takes 31 rows" in terminal.text) == (30, True)
    assert results(provider) == ["Step 1 was not run: the user said no: use the other file."]


def test_an_editor_that_a_step_opens_is_the_users(home, provider):
    provider.script(step(f"{require('vim')} -u NONE -n note"), finish())
    home.write("note", "first words\n")
    terminal = home.start()
    start_run(terminal)
    terminal.answer("y\r")
    terminal.wait_until(lambda: b"first words" in terminal.raw and terminal.raw.count(b"~") > 10)
    terminal.send("A too\x1b:wq\r")
    terminal.wait_until(lambda: b"All done" in terminal.raw)
    assert (home.path / "note").read_text() == "first words too\n"


def test_each_call_names_one_of_the_targets_and_asks_on_its_terminal(home, provider):
    here, there = home.start(), home.start()
    here.run(":name here")
    there.run(":name there")
    there.run("place=far")
    provider.script(step("pwd"), step("pwd", target="other"), step("echo $place", target="there"), finish())
    assert "no target is called nowhere" in "".join(here.run("!agent --target nowhere go"))
    start_run(here, "--policy auto --target here --target there go")
    there.wait_for("from agent")  # its own policy, confirm, holds
    there.answer("y")
    here.wait_for("step 3/20 on there  $ echo $place\n  │ far\n  completed")
    here.wait_for_prompt()
    unnamed, unknown, _ = results(provider)
    assert "name a target: here, there" in unnamed
    assert "other is not one of your targets" in unknown


def test_json_on_a_terminal_still_shows_what_is_approved(home, provider):
    provider.script(step("touch made"), finish())
    terminal = home.spawn("/bin/sh", "-c", f"{NYASHELL} run --json go >events")
    terminal.answer("y")
    assert terminal.wait_for_exit() == 0
    assert "$ touch made\n  needs approval" in terminal.text
    assert json.loads((home.path / "events").read_text().splitlines()[-1])["event"] == "done"
    assert (home.path / "made").exists()


def test_a_script_gets_events_and_nothing_runs_that_needs_approval(home, shell, provider, keep):
    provider.script(
        step("echo hi"), call("ask_user", questions=[{"question": "May I?"}]), step("rm -rf keep"), finish()
    )
    ran = home.cli("run", "--json", "--policy", "auto", "tidy")
    events = [json.loads(line) for line in ran.stdout.splitlines()]
    ended = [event["data"]["state"] for event in events if event["event"] == "step"]
    assert [state for state in ended if state not in ("running", "needs approval")] == [
        "completed",
        "blocked by policy",
        "blocked by policy",
    ]
    assert (ran.returncode, events[-1]["data"]["verification"], keep.exists()) == (3, "blocked", True)

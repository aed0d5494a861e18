import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.panes.agents import history
from nyashell.panes.agents.kinds import kinds, recognise
from nyashell.panes.agents.native import understand
from nyashell.panes.agents.screens import infer
from nyashell.panes.agents.status import Evidence, Status

BASH = {"tool_name": "Bash", "tool_input": {"command": "make"}}


def hear(evidence, name, **fields):
    if event := understand({"hook_event_name": name, **fields}):
        evidence.hear(event)
    return evidence.status.state


def test_only_its_own_answer_ends_a_question():
    evidence = Evidence()
    assert hear(evidence, "UserPromptSubmit") == "working"
    assert hear(evidence, "PermissionRequest", **BASH) == "blocked"
    hear(evidence, "Notification", notification_type="permission_prompt", message="needs permission")
    assert evidence.status.reason == "permission for Bash: make"
    assert hear(evidence, "PostToolUse", tool_name="Read") == "blocked"
    assert hear(evidence, "PostToolUse", agent_id="helper", **BASH) == "blocked"
    assert hear(evidence, "PostToolUse", **BASH) == "working"


def test_a_subagent_never_finishes_the_turn():
    evidence = Evidence()
    hear(evidence, "UserPromptSubmit")
    hear(evidence, "SubagentStart", agent_id="a", agent_type="Explore")
    assert hear(evidence, "Stop", background_tasks=[{"type": "subagent"}]) == "working"
    assert hear(evidence, "SubagentStop", agent_id="a") == "working"
    assert evidence.status.subtasks == (("Explore", "done"),)
    assert hear(evidence, "Stop", background_tasks=[{"type": "shell"}]) == "done"
    assert hear(evidence, "Notification", notification_type="idle_prompt") == "done"
    evidence.view()
    assert (evidence.status.state, evidence.status.outcome) == ("idle", "done")


def test_groks_late_and_final_stops_are_not_completion():
    evidence = Evidence()
    hear(evidence, "user_prompt_submit", promptId="2")
    assert hear(evidence, "stop_cancelled", promptId="1") == "working"
    assert hear(evidence, "stop", reason="shutdown") == "working"
    assert hear(evidence, "stop", subagentType="explore") == "working"
    assert hear(evidence, "notification", notificationType="permission_prompt") == "blocked"
    assert hear(evidence, "stop_cancelled", promptId="2") == "idle"
    assert evidence.status.outcome == "stopped"


def test_a_plan_gives_the_percentage():
    evidence = Evidence()
    plan = [{"step": "a", "status": "completed"}, {"step": "b", "status": "in_progress"}]
    hear(evidence, "PostToolUse", tool_input={"plan": plan})
    assert (evidence.status.percent, evidence.status.subtasks) == (50, (("a", "done"), ("b", "working")))


def test_events_come_before_a_report_which_lasts_two_minutes():
    evidence = Evidence()
    evidence.report(Status("done", "report", percent=7, outcome="done"), now=0)
    evidence.expire(119)
    assert evidence.status.state == "done"
    assert hear(evidence, "Working") == "working"
    assert (evidence.status.percent, evidence.status.outcome) == (7, "")
    evidence.expire(120)
    assert evidence.status.percent is None


@given(
    st.sampled_from(["Stop", "PermissionRequest", "PostToolUse", "Notification", "?"]),
    st.dictionaries(
        st.sampled_from(["tool_input", "session_id", "cwd", "agent_id", "background_tasks", "prompt"]),
        st.recursive(
            st.none() | st.integers() | st.text(max_size=4),
            lambda inner: (
                st.lists(inner) | st.dictionaries(st.sampled_from(["todos", "questions", "type"]), inner)
            ),
            max_leaves=5,
        ),
    ),
)
def test_an_event_of_any_shape_is_survived(name, fields):
    assert hear(Evidence(), name, **fields) in ("idle", "working", "blocked", "done")


def test_a_session_id_cannot_be_an_option():
    assert understand({"hook_event_name": "Stop", "session_id": "--last"}).session_id == ""


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("claude --resume x", "claude"),
        ("node --no-warnings /usr/lib/node_modules/@google/gemini-cli/dist/index.js", "gemini"),
        ("/v/bin/python3.12 /v/bin/aider", "aider"),
        ("vim claude", None),
        ("sh -c codex", None),
        ("python train.py pi", None),
    ],
)
def test_an_agent_is_recognised_by_its_program(command, name):
    assert getattr(recognise(command.split()), "name", None) == name


@pytest.mark.parametrize(
    ("name", "screen", "state"),
    [
        ("gemini", "⠋ Thinking (esc to cancel, 3s)\n> ", "working"),
        ("gemini", "│ Allow execution of: 'rm'?\n│ ● 1. Allow once", "blocked"),
        ("aider", "Add file to the chat? (Y)es/(N)o [Yes]: ", "blocked"),
        ("aider", "Add file to the chat? (Y)es/(N)o [Yes]: y\n> ", "idle"),
        ("amp", "Enter your API key: ", "blocked"),
        ("cursor", "Do you trust this?\n" + "line\n" * 30 + "All done. Task complete.", "idle"),
    ],
)
def test_the_end_of_a_screen_gives_a_guess(name, screen, state):
    assert infer(kinds()[name], screen)[:2] == (state, "inferred")


def test_the_latest_200_conversations_are_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    for number in (*range(200), 0, 200):
        history.remember(history.Conversation("pi", f"s{number}", "/p", "/p"), f"title {number}")
    kept = [one.session_id for one in history.conversations()]
    assert (len(kept), kept[:3], kept[-1]) == (200, ["s200", "s0", "s199"], "s2")

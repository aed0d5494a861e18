import os
import signal
import time

import psutil

from nyashell.panes.publishing import listeners, publish
from nyashell.panes.scope import scope_of
from nyashell.panes.subscription import MAX_SUBSCRIPTIONS, Subscription
from tests.panes.user import Job, User, sessions_of


def test_a_projects_later_changes_arrive_in_order(user, pane_home):
    other = User(pane_home, "other")
    stream = user.subscribe()
    other.terminal.run("(exit 42)")
    pane = user.split()
    task = user.run(pane, "cd /; (exit 5)")
    assert stream.event("command.task.finished", task_id=task)["data"]["exit_code"] == 5
    moved = stream.event("pane.updated", directory="/")
    assert moved["data"]["from"] == {"directory": str(user.folder), "state": "running"}
    user.pane("close", "--pane", pane)
    stream.event("session.closed", pane_id=pane)
    lines = stream.lines
    assert [line["event"] for line in lines if line["data"]["pane_id"] == pane] == [
        *("session.created", "pane.created", "pane.updated", "command.finished", "command.task.finished"),
        *("pane.updated", "pane.closed", "session.closed"),
    ]
    assert [line["sequence"] for line in lines] == list(range(len(lines)))
    assert set(lines[0]) == {"version", "event", "stream_id", "sequence", "time", "project_id", "data"}
    assert all(line["data"].get("exit_code") != 42 for line in lines)
    user.terminal.run("cd ~/other")
    assert stream.result().status == 1
    assert stream.lines[-1]["data"] == {"reason": "its session has left the project"}


def test_once_and_time_outs(user, pane_home):
    assert user.call("+events", "--event", "pane.closed", "--once", "--timeout", "50").status == 124
    assert user.call("+events", "--timeout", "50").status == 0
    assert pane_home.cli("+events").returncode == 1
    second = User(pane_home, "app")
    stream = user.subscribe("--event", "session.closed", "--event", "pane.closed", "--once")
    second.terminal.close()  # killed, so it says nothing itself
    assert [line["event"] for line in stream.result().lines] == ["stream.ready", "session.closed"]
    assert stream.result().status == 0


def test_a_stream_ends_with_its_terminal(user):
    stream = Job(user, "trap '' HUP; nyashell +events")
    stream.event("stream.ready")
    user.terminal.send("exit\r")
    assert stream.result().status == 1


def test_a_stopped_subscriber_is_dropped_and_holds_nobody_up(user):
    stream = user.subscribe("--event", "agent.progress")
    [session] = sessions_of(user.home)
    subscriber = psutil.Process(int(listeners(session)[0].rpartition(".")[2]))
    publish(session, "agent.progress", {"text": "x" * 70_000})
    stream.event("agent.progress", truncated=True)
    subscriber.send_signal(signal.SIGSTOP)
    for number in range(1000):
        publish(session, "agent.progress", {"number": number})
    assert listeners(session) == []
    subscriber.send_signal(signal.SIGCONT)
    result = stream.result()
    assert (result.status, result.lines[-1]["event"]) == (1, "stream.lagged")
    assert [line["sequence"] for line in result.lines] == list(range(len(result.lines)))


def test_a_reader_that_takes_nothing_is_dropped_after_two_seconds(user):
    os.mkfifo(pipe := user.folder / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    stream = Job(user, "nyashell +events >pipe")
    [session] = sessions_of(user.home)
    user.terminal.wait_until(lambda: any(name[:3] != "new" for name in listeners(session)))
    started = time.monotonic()
    for _ in range(5):
        publish(session, "agent.progress", {"text": "x" * 60_000})
    assert "took nothing" in stream.result().error
    assert time.monotonic() - started >= 2
    os.close(reader)


def test_subscriptions_are_limited_and_dead_ones_do_not_count(user):
    [session] = sessions_of(user.home)
    held = []
    for number in range(MAX_SUBSCRIPTIONS):
        subscription = Subscription(scope_of(session), lambda event, data: True, once=False, output=1)
        subscription._path += f".{number}"
        held.append((listening := subscription._listening(), listening.__enter__()))
    assert "already 32 subscriptions" in user.call("+events").error
    held[0][1].close()
    assert user.call("+events", "--timeout", "1").status == 0

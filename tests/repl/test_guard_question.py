"""What the guard shows and offers. Lines that reach the shell name only scratch folders and stub programs."""

import subprocess

import pytest

from tests.support.home import require

KUBECONFIG = """
current-context: prod-eu
contexts:
- context: {cluster: a, namespace: payments}
  name: prod-eu
- name: staging
  context:
    cluster: b
"""


def question_for(terminal, line, asked="[y/N"):
    """The rows of the question, which is then refused."""
    terminal.wait_for_prompt()
    row = len(terminal.lines)
    terminal.send(line + "\r")
    terminal.answer("n", asked)
    terminal.wait_for_prompt()
    return "\n".join(terminal.lines[row:-1])


def assert_stakes(terminal, line, expected):
    """A busy machine can miss the time budget, so the line gets a few tries."""
    assert any(expected in question_for(terminal, line) for _ in range(5)), terminal.text


@pytest.fixture
def dirty_repository(home):
    home.write("repo/app.py", "one")
    git = [require("git"), "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"]):
        subprocess.run([*git, *arguments], cwd=home.path / "repo", env=home.env, check=True)
    home.write("repo/notes/draft.md", "new")
    return home.write("repo/app.py", "two").parent


def test_files_at_stake_are_counted_with_live_variables_and_globs(home, keep, shell):
    home.write("keep/deep/more", "x" * 2000)
    home.stub("rm", "touch ran")
    terminal = home.start()
    terminal.run("set DIR keep" if shell == "fish" else "DIR=keep")
    assert_stakes(terminal, "rm -rf $DIR/*", "deletes ~/keep/deep, ~/keep/file: 2 files, 2.0 kB")
    assert_stakes(terminal, "cd keep && chmod -R 700 deep", "changes ~/keep/deep: 1 file")
    assert not (home.path / "ran").exists()


def test_an_empty_variable_that_leaves_the_home_folder_is_critical(home, keep):
    assert "critical" in question_for(home.start(), "rm -rf ~/$DIR/*", "type yes")
    assert keep.exists()


def test_uncommitted_work_is_named_and_each_command_asks(home, dirty_repository):
    terminal = home.start()
    terminal.run("cd repo; git status -s")
    assert_stakes(terminal, "git reset --hard", "uncommitted changes in 1 file: app.py")
    assert_stakes(terminal, "git clean -fd", "deletes 1 untracked path: notes/")
    assert "a=always" not in terminal.text
    assert (dirty_repository / "app.py").read_text() == "two"


def test_quoted_text_is_no_command(home, dirty_repository):
    terminal = home.start()
    terminal.run("cd repo; git -c user.name=a -c user.email=a@b commit -qam 'docs: warn about rm -rf'")
    assert terminal.run("git log -1 --format=%s | cat") == ["docs: warn about rm -rf"]
    terminal.send("\x1b[200~cat <<EOF | tr a-z A-Z\nrm -rf keep\nEOF\x1b[201~\r")
    terminal.wait_for("RM -RF KEEP")
    assert "[y/N" not in terminal.text


def test_keys_typed_before_the_question_never_answer_it(home, keep):
    terminal = home.start()
    terminal.send("sleep 0.5\rrm -rf keep\ry\ry")
    terminal.wait_for("[y/N")
    terminal.answer("\r")
    terminal.wait_for("Dropped typed-ahead text")
    assert keep.exists()


def test_the_cluster_is_named_without_running_kubectl(home):
    home.write(".kube/config", KUBECONFIG)
    home.stub("kubectl", "touch ran")
    terminal = home.start()
    assert_stakes(terminal, "kubectl delete pod a", "context prod-eu, namespace payments")
    assert_stakes(terminal, "kubectl --context staging drain n", "context staging, namespace default")
    assert "prod-eu" not in question_for(terminal, "KUBECONFIG=other kubectl delete pod a")
    assert not (home.path / "ran").exists()


def test_judging_runs_no_part_of_the_line(home, keep):
    question_for(home.start(), "rm -rf keep $(touch ran) `touch ran` ${x:=$(touch ran)} > ran")
    assert not (home.path / "ran").exists()


def test_the_badge_follows_the_line(home, shell):
    home.add_to_rc("function sweep; rm -r $argv; end" if shell == "fish" else 'sweep() { rm -r "$@"; }')
    terminal = home.start()
    for keys, badge in [("rm -r a", "high"), ("\x15mkfs.scratch", "critical"), ("\x15sweep a", "high")]:
        terminal.send(keys)
        terminal.wait_until(lambda badge=badge: terminal.lines[-1].endswith(f"  {badge}"), badge)
    terminal.send("\x15ls")
    terminal.wait_for_last_line("1$ ls")


def test_s_puts_the_safer_line_in_the_editor(home):
    home.stub("git", "echo ran: $*")
    terminal = home.start()
    terminal.send("git clean -fd\r")
    terminal.answer("s\r")
    terminal.wait_for_last_line("1$ git clean -n -fd")
    terminal.send("\r")
    terminal.wait_for("ran: clean -n -fd")


def test_the_safer_line_is_not_asked_about_again(home, dirty_repository):
    terminal = home.start()
    terminal.run("cd repo; git config user.name a; git config user.email a@example.com")
    terminal.send("git reset --hard\r")
    terminal.answer("s\r")
    terminal.wait_for("2$ git stash && git reset --hard")
    terminal.send("\r")
    terminal.wait_for("HEAD is now at")
    assert "+two" in terminal.run("git stash show -p --no-color | cat")
    assert "uncommitted" in question_for(terminal, "git stash && git reset --hard")


def test_always_covers_the_wrapper_alone_and_can_be_revoked(home, keep):
    home.stub("sudo", "echo sudo ran")
    terminal = home.start()
    terminal.send("sudo pip install a\r")
    terminal.answer("a")
    terminal.wait_for("sudo ran")
    other = home.start()
    assert other.run("sudo ls") == ["sudo ran"]
    assert "a=always" in question_for(other, "sudo pip install a")
    assert "a=always" not in question_for(other, "sudo rm keep/file")
    assert other.run(":always")[0].split() == ["1", "sudo"]
    other.run(":always revoke 1")
    assert "root" in question_for(terminal, "sudo ls")


def test_a_is_no_answer_where_it_is_not_offered(home, keep):
    terminal = home.start()
    terminal.send("rm -rf keep\r")
    terminal.answer("a\r")
    terminal.wait_for_prompt()
    assert keep.exists()


def test_faulty_rules_and_approvals_are_reported_and_the_guard_stays_on(home):
    home.stub("sudo", "true")
    home.write(".config/nyashell/rules/a.toml", "[[tool")
    home.write(".data/nyashell/always.json", '["sudo"]')
    shown = "".join(question_for(home.start(), "sudo ls").split())
    assert "a.tomlisignored" in shown
    assert "always.jsonisnot" in shown

"""Secrets and hosts, from the terminal to the provider and back."""

from tests.support.asking import ask_once, converse, tool_turn
from tests.support.provider import Reply, command, finish


def stored(home):
    return b"".join(file.read_bytes() for file in home.data.rglob("*") if file.is_file())


def placeholder(request, kind):
    return f"REDACTED_{kind}_" + request.text.rpartition(f"REDACTED_{kind}_")[2][:6]


def test_a_variable_s_value_is_in_no_request_and_no_file(home, provider):
    provider.script("No idea.")
    terminal = home.start()
    terminal.run("export DEPLOY_TOKEN=plainmadeupwords")
    terminal.run("echo $DEPLOY_TOKEN; false")
    terminal.run("? why is plainmadeupwords refused")
    terminal.send("exit\r")
    terminal.wait_for_exit()
    assert ("REDACTED_SECRET" in provider.requests[0].text, "plainmadeup" in provider.requests[0].text) == (
        True,
        False,
    )
    assert (b"refused" in stored(home), b"plainmadeup" in stored(home)) == (True, False)


def test_answers_and_cards_show_the_real_host_and_follow_ups_hide_it_again(home, provider):
    def answer(request):
        host, token = placeholder(request, "HOST"), placeholder(request, "SECRET")
        return Reply(f"{host} is down.\n```sh\nlogin {host.lower()} {token}\n```", piece=3)

    provider.script(answer, "Yes.")
    first, _ = converse(home, "ssh db-7 fails with token=k9fjQ2xw", "sure?")
    assert (first.text.startswith("db-7 is down."), first.cards[0][:26]) == (
        True,
        "login db-7 REDACTED_SECRET",
    )
    assert not any(value in request.text for request in provider.requests for value in ("db-7", "k9fjQ2xw"))


def test_tool_results_are_redacted_and_go_again_unchanged(home, provider):
    provider.script(command("a"), command("b"), "Done.")
    tool_turn(home, "bob@acme.com password=k9fjQ2xw")
    second, third = (request.body["messages"] for request in provider.requests[1:])
    assert (third[: len(second)], "acme" in str(third), "k9fjQ2xw" in str(third)) == (second, False, False)


def test_a_file_rewritten_from_redacted_text_keeps_its_secret(home, provider):
    file = home.write("app.conf", "PORT=80\nDB_PASSWORD='k9$fjQ2xw'\n")

    def rewrite(request):
        return command(f"cat > app.conf <<EOF\nPORT=81\nDB_PASSWORD='{placeholder(request, 'SECRET')}'\nEOF")

    provider.script(command("cat app.conf"), rewrite, finish())
    terminal = home.start()
    terminal.send("!agent --policy auto change the port\r")
    terminal.answer("y")
    terminal.wait_for("All done.")
    assert file.read_text() == "PORT=81\nDB_PASSWORD='k9$fjQ2xw'\n"
    assert not any("fjQ2xw" in request.text for request in provider.requests)


def test_the_settings_add_patterns_or_switch_redaction_off(home, provider):
    provider.script("A.", "B.")
    home.use(provider, more="[privacy]\npatterns = ['ticket-\\d+']")
    ask_once(home, "ticket-4711 on db.acme.com")
    home.use(provider, more="[privacy]\nredact = false")
    ask_once(home, "ticket-4711 on db.acme.com")
    assert [("4711" in request.text, "acme" in request.text) for request in provider.requests] == [
        (False, False),
        (True, True),
    ]

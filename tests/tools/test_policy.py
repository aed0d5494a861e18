"""Which command of a sequence asks under auto. They are rated, never run."""

import asyncio

import pytest

from nyashell.config.settings import AgentSettings
from nyashell.privacy.redactor import Redactor
from nyashell.tools.approval import Decision, User
from nyashell.tools.audit import Entry
from nyashell.tools.consent import Consent, Proposal
from nyashell.tools.judge import judge


class Granting(User):
    async def approve(self, request):
        return Decision("granted")


@pytest.mark.parametrize(
    ("commands", "asking"),
    [
        (["make", "cd sub && make test 2>&1 | tail", "pytest | tee log"], []),
        (["echo all: >Makefile", "ls", "make", "make", "npm run build"], [2, 4]),
        (["echo all: >Makefile && make"], [0]),
        (["cat >Makefile <<END\nall:\nEND\nmake"], [0]),
        (["python3 gen.py >Makefile", "make"], [1]),
        (["sudo make", "touch Makefile", "sudo make"], [0, 2]),
        (["kubectl get pods", "curl https://named.test/x", "curl https://other.test", "git push"], [2, 3]),
        (["kubectl delete namespace x", "kubectl delete namespace x"], [0, 1]),
    ],
)
def test_what_asks(commands, asking, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    consent, asked = Consent(AgentSettings(policy="auto"), Redactor(), Granting(), outside=False), []
    consent.hear("look at named.test")
    for index, command in enumerate(commands):
        proposal = Proposal(command, None, lambda text: judge(None, text), "/work", ("here",))
        asyncio.run(consent.for_command(proposal, Entry("", ""), lambda *_, at=index: asked.append(at)))
    assert asked == asking

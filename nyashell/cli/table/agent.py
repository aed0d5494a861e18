from nyashell.cli.table import Command, option, positive
from nyashell.cli.table.pane import TIMEOUT

_AGENT = option("--agent", "--pane", metavar="ID", required=True, help="its id, or its pane's name")
_PROMPT = {"metavar": "TEXT", "help": "what to ask of it; - reads stdin"}
_FOCUS = option("--focus", action="store_true", help="show its pane to the user")
_PROJECT = option("--project", metavar="PATH", help="the project, from outside a session")
_CONVERSATION = (option("id", metavar="ID", help="a conversation's id, or the start of it"), _PROJECT)

COMMAND = Command(
    "+agent",
    "for programs: delegate to coding agents, and report status",
    actions=(
        Command(
            "start",
            "start one in a new background pane",
            (
                option(
                    "provider",
                    metavar="AGENT",
                    help="codex, claude, gemini, grok, opencode, cursor, aider, amp or pi",
                ),
                option("--prompt", **_PROMPT),
                option("--cwd", "--directory", metavar="DIR", help="where (default: the current directory)"),
                option("--model", default="", help="the model, as that agent names it"),
                option("--name", default="", help="a name for its pane"),
                _FOCUS,
            ),
        ),
        Command("list", "this project's agents, most urgent first"),
        Command("get", "one agent's status", (_AGENT,)),
        Command(
            "prompt",
            "send a prompt to one that is neither working nor blocked",
            (_AGENT, option("--prompt", "--text", required=True, **_PROMPT)),
        ),
        Command(
            "read",
            "its status, last answer, screen and git changes",
            (_AGENT, option("--lines", type=positive, default=0, metavar="N", help="the last N lines")),
        ),
        Command(
            "wait",
            "wait until it is done (status 0), needs the user (3) or fails (1)",
            (
                _AGENT,
                TIMEOUT,
                option("--until-done", action="store_true", help="keep waiting while it needs the user"),
            ),
        ),
        Command(
            "report",
            "give the caller's own status, which lasts 120 seconds",
            (
                option("state", type=str.lower, choices=("working", "blocked", "done")),
                option("--message", "--reason", default="", metavar="TEXT", help="what it does or waits for"),
                option("--percent", type=int, metavar="N", help="0 to 100"),
                option(
                    "--subtask",
                    action="append",
                    default=[],
                    metavar="[STATE:]TITLE",
                    help="STATE is pending, working, blocked or done; repeatable",
                ),
                option("--no-notify", action="store_true", help="do not alert the user"),
            ),
        ),
        Command(
            "clear",
            "drop a report, and count finished work as viewed",
            (option("--agent", "--pane", metavar="ID", help="default: the caller's own"),),
        ),
        Command("next", "the next agent that needs the user", (_FOCUS,)),
        Command(
            "history",
            "saved conversations, by default the 20 latest that are not archived",
            (
                option(
                    "query", nargs="*", metavar="QUERY", help="words to look for; projects lists projects"
                ),
                option("--all", action="store_true", help="every one, archived or not"),
                option("--archived", action="store_true", help="only archived ones"),
                _PROJECT,
            ),
        ),
        Command("resume", "open a saved conversation, in the background", (*_CONVERSATION, _FOCUS)),
        Command("archive", "hide a conversation from the recent ones", _CONVERSATION),
        Command("unarchive", "bring it back", _CONVERSATION),
        Command("delete", "forget a conversation; the agent's own files stay", _CONVERSATION),
    ),
)

"""Stands in for a coding agent. Named claude, it runs the hooks in its settings; otherwise it has none.

The last word of a prompt says what to do.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

NAME = Path(sys.argv[0]).name
HOME = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
SESSION = sys.argv[2] if sys.argv[1:2] == ["--resume"] else f"session-{os.getpid()}"
FILE = HOME / f"{SESSION}.jsonl"


def log(text):
    with (Path.home() / "heard").open("a") as file:
        print(text, file=file)


def hook(event, **fields):
    if NAME == "claude":
        about = {"session_id": SESSION, "transcript_path": str(FILE), "cwd": os.getcwd()}
        payload = json.dumps({"hook_event_name": event, **about, **fields})
        for group in json.loads((HOME / "settings.json").read_text())["hooks"][event]:
            subprocess.run(group["hooks"][0]["command"], shell=True, input=payload, text=True, check=True)


def work(prompt):
    log(prompt)
    time.sleep(0.3 * prompt.endswith("slowly"))
    hook("UserPromptSubmit", prompt=prompt)
    if NAME == "claude":
        FILE.touch()
    tool = {"tool_name": "Bash", "tool_input": {"command": "touch made"}}
    match prompt.removesuffix(" [When you have finished, run: nyashell +agent report done]").split()[-1]:
        case "ask":
            hook("PermissionRequest", **tool)
            log("answered " + input("Allow execution of touch? "))
            print("\x1b[H\x1b[2J", end="")
            Path("made").touch()
            hook("PostToolUse", **tool)
        case "nest":
            subprocess.run([sys.argv[0], "exit"], start_new_session=True, check=True)
            log("nested")
            input()
        case "report":
            subprocess.run("nyashell +agent report done --message reported", shell=True, check=True)
        case "crash":
            sys.exit(1)
    hook("Stop", last_assistant_message=f"Finished {prompt}")
    print("Task complete.")
    if prompt == "exit":
        sys.exit()


log(f"started {sys.argv[1:]} in {os.getcwd()} with {HOME.name}")
hook("SessionStart")
if sys.argv[1:] and sys.argv[1] != "--resume":
    work(sys.argv[-1])
while True:
    work(input("> "))

"""What tmux runs in a pane: nyashell, with the variables, folder and project given in a file."""

import json
import os
import sys

from nyashell.launch.main import main
from nyashell.panes.service import NO_TMUX_SERVER, own


def start(path: str) -> None:
    with open(path) as file:
        given = json.load(file)
    os.unlink(path)
    own.pane, own.name, own.kept_project = given["pane"], given["name"], given["project"]
    terminal = {"TERM": os.environ["TERM"], "TMUX": NO_TMUX_SERVER, "PWD": given["directory"], "SHLVL": "1"}
    terminal["NYASHELL_UNSAVED_HISTORY"] = "1"  # what programs run here is not the user's history
    os.chdir(given["directory"])
    os.environ.clear()
    os.environ.update(given["environment"] | terminal)
    sys.argv[1:] = ["--shell", given["shell"]]
    main()


if __name__ == "__main__":
    start(sys.argv[1])

"""Redis commands, one a line. They are rated by the rules for the made-up program redis:."""

import shlex

from nyashell.risk.languages import Findings


def read(text: str) -> Findings:
    for line in text.lower().splitlines():
        if words := line.replace('"', " ").split():
            yield shlex.join(["redis:", *words[:3]])

#!/bin/sh
# Written by `nyashell integrations install`. Coding agents call this with an event on stdin.
# It stays silent and succeeds whatever becomes of nyashell: agents read output and status as decisions.
hook() {
    PROGRAM "$1" >/dev/null 2>&1
}
if [ "$1" = status-line ]; then
    input=$(cat)
    printf '%s\n' "$input" | hook "$1"
    printf '%s\n' "$input"
else
    hook "$1"
fi
exit 0

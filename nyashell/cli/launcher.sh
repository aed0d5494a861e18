#!/bin/sh
# nyashell login launcher; `nyashell login uninstall` removes it.
real=@REAL@
previous=@PREVIOUS@
python=@PYTHON@

[ -x "$real" ] || real=/bin/sh

# Commands and scripts, and so scp, sftp, rsync and git, never wait for Python.
for argument; do
    case $argument in
    -l | --login | -i | -il | -li) ;;
    *) exec "$real" "$@" ;;
    esac
done

# A script cannot see the dash that marks a login in argv[0]. Under another shell or a desktop
# session the profile has been read; anywhere else this is a login. bash as sh counts itself in SHLVL.
own_level=${BASH_VERSION:+1}
if [ $# = 0 ] && [ "${SHLVL:-0}" = "${own_level:-0}" ] && [ -z "${XDG_CURRENT_DESKTOP-}" ]; then
    set -- -l
fi

[ -t 0 ] && [ -t 1 ] || exec "$real" "$@"

# Once exec'd, an interpreter that cannot start would end the login, so it is tried first.
if "$python" -I -S -c '' 2>/dev/null; then
    exec "$python" -E -P -c '
import os, signal, sys
try:
    from nyashell.launch.main import main
except Exception as error:
    print(f"nyashell: cannot start ({error}); this is plain {sys.argv[2]}.", file=sys.stderr)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(sys.argv[2], sys.argv[2:])
main()' --shell "$real" "$@"
fi
echo "nyashell: cannot start ($python does not run); this is plain $real." >&2
exec "$real" "$@"

# relaunch.sh SHELL [OPTION...], with NYASHELL_NONCE set
# What `exec bash`, `exec zsh` and `exec fish` run: the same start as each Dialect.startup gives.
here=${0%/*} shell=$1
shift
case ${shell##*/} in
bash*)
    [ -n "${ENV+set}" ] && export NYASHELL_ENV="$ENV"
    export ENV='$NYASHELL_HOOKS' NYASHELL_HOOKS="$here/bash/hooks.bash"
    exec "$shell" --posix "$@"
    ;;
zsh*)
    [ -n "${ZDOTDIR+set}" ] && export NYASHELL_ZDOTDIR="$ZDOTDIR"
    export ZDOTDIR="$here/zsh"
    exec "$shell" "$@"
    ;;
*)
    export NYASHELL_HOOKS="$here/fish/hooks.fish"
    exec "$shell" --features=no-query-term,no-mark-prompt --init-command='source $NYASHELL_HOOKS' "$@"
    ;;
esac

# relaunch.sh NONCE SHELL [OPTION...]
# What `exec bash`, `exec zsh` and `exec fish` run: the same start as each Dialect.startup gives.
here=${0%/*} shell=$2
export NYASHELL_NONCE="$1"
shift 2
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

# nyashell's half inside bash, read through $ENV in place of the usual start-up files.
# Functions are defined before the user's files run, so that no alias is compiled into them.
# docs/shells.md describes the marks and requests.

builtin set +o posix
builtin shopt -u inherit_errexit 2>/dev/null
[[ ${HISTFILE-} == ~/.sh_history ]] && HISTFILE=~/.bash_history # POSIX mode's default

__nyashell_nonce=$NYASHELL_NONCE
__nyashell_open=$'\e]7717;'$NYASHELL_NONCE';'
__nyashell_close=$NYASHELL_NONCE$'\a\n'
__nyashell_relaunch=${NYASHELL_HOOKS%/*/*}/relaunch.sh
__nyashell_at_start="${__nyashell_open}start;$__nyashell_close"
__nyashell_at_prompt="${__nyashell_open}prompt;$NYASHELL_NONCE"$'\e\\'
__nyashell_at_more="${__nyashell_open}more;$NYASHELL_NONCE"$'\e\\'
__nyashell_at_ready="${__nyashell_open}ready;$__nyashell_close"
__nyashell_fences=0
__nyashell_typed=
__nyashell_aliases=
# Standard error is parked on 9, so that `set -x` shows nothing of the hook.
__nyashell_hook='{ __nyashell_prompt; } 9>&2 2>/dev/null'
builtin unset ENV
[[ -n ${NYASHELL_ENV+set} ]] && builtin export ENV="$NYASHELL_ENV"
builtin unset NYASHELL_ENV NYASHELL_HOOKS NYASHELL_NONCE

# mark KIND FIELD...: one write, so that a background job cannot print into the middle.
__nyashell_mark() {
    builtin local format
    builtin set -- "${@//$'\n'/$__nyashell_nonce$'\035'}"
    builtin printf -v format '\\0%%s%.0s' "${@:2}"
    builtin printf "$__nyashell_open$1;${format#??}$__nyashell_close" "${@:2}" >/dev/tty
}

# report KIND COMMAND...: a mark that holds a command's output, without a fork.
__nyashell_report() {
    {
        builtin printf %s "$__nyashell_open$1;"
        "${@:2}"
        builtin printf %s "$__nyashell_close"
    } >/dev/tty
}

# Makes the hook the last prompt command, and fails if it was not. At a high index it survives
# `PROMPT_COMMAND=text`.
__nyashell_seat() {
    builtin local index last=0 seat=
    for index in "${!PROMPT_COMMAND[@]}"; do
        last=$index
        [[ ${PROMPT_COMMAND[index]} == "$__nyashell_hook" ]] && seat=$index
    done
    [[ $seat == "$last" ]] && builtin return 0
    [[ -n $seat ]] && builtin unset "PROMPT_COMMAND[$seat]"
    PROMPT_COMMAND[last + 1000]=$__nyashell_hook
    builtin return 1
}

__nyashell_unmark_prompt() {
    PS1=${PS1-}
    PS1=${PS1//'${__nyashell_at_prompt-}'/}
    PS1=${PS1//'${__nyashell_at_ready-}'/}
}

__nyashell_unmark() {
    __nyashell_unmark_prompt
    PS0=${PS0-} PS2=${PS2-}
    PS0=${PS0//'${__nyashell_at_start-}'/}
    PS2=${PS2//'${__nyashell_at_more-}'/}
    PS2=${PS2//'${__nyashell_at_ready-}'/}
}

# The prompts name the marks instead of holding them, so that printing or exporting one marks nothing.
# The last mark ends in a newline: readline's own last prompt line is empty, and it redraws nothing.
__nyashell_mark_prompts() {
    PS0='${__nyashell_at_start-}'$PS0
    PS1='${__nyashell_at_prompt-}'$PS1'${__nyashell_at_ready-}'
    PS2='${__nyashell_at_more-}'$PS2'${__nyashell_at_ready-}'
}

# At every prompt, because the user may have changed keymap or read an inputrc.
__nyashell_bind() {
    # Passing "$_" as the last argument leaves $_ as it was.
    # After the newline, `{` is a keyword even while bash is in the middle of an unfinished line.
    builtin bind -x '"\C-^1": '$'\n''{ __nyashell_request "$_"; } 2>/dev/null'
    builtin bind '"\C-^2": accept-line' '"\C-^3": history-expand-line' \
        '"\C-^4": insert-completions' '"\C-^5": complete' \
        'set enable-bracketed-paste on' 'set show-mode-in-prompt off'
}

# Reads the terminal up to nyashell's token and hands back whatever came first, so that readline
# never sees a typed key. `read -p` prints its mark only after echo is off. Fails if told to leave.
__nyashell_fence() {
    builtin local piece token="$__nyashell_nonce:$((++__nyashell_fences))"
    builtin local mark="${__nyashell_open}fence;$__nyashell_fences$__nyashell_close"
    while :; do
        IFS= builtin read -rs -t 2 -d '' -p "$mark" piece </dev/tty 2>/dev/tty
        (($? == 1)) && builtin break
        __nyashell_typed+=$piece
        case $__nyashell_typed in
        *"$token") builtin break ;;
        *"$token:leave") builtin return 1 ;;
        esac
    done
    __nyashell_mark typed "$__nyashell_typed"
    __nyashell_typed=
}

__nyashell_carry() {
    builtin set -o posix # prints `export`; `declare` would make locals when it is read back
    builtin export -p
    builtin printf 'builtin cd -- %q\n' "$PWD"
}

# An agent's step. It runs from the prompt hook: there the terminal is in its normal mode, nothing
# enters history, and bash restores $? afterwards. The subshell keeps it from changing this shell.
__nyashell_run_step() {
    builtin local __nyashell_command="$__nyashell_step"
    builtin unset __nyashell_step
    __nyashell_mark start
    (
        builtin unset HISTFILE
        builtin trap '' TSTP
        builtin trap 'builtin exit 130' INT
        builtin eval -- "${__nyashell_carried-}" 2>/dev/null
        builtin trap '{ __nyashell_report carry __nyashell_carry; __nyashell_mark moved "$PWD"; } 2>/dev/null' EXIT
        builtin export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat AWS_PAGER=
        builtin export BAT_PAGER=cat GH_PAGER=cat GLAB_PAGER=cat DELTA_PAGER=cat PSQL_PAGER=cat
        function less { builtin command less "$@" | builtin command cat; }
        function more { builtin command more "$@" | builtin command cat; }
        function most { builtin command most "$@" | builtin command cat; }
        builtin eval -- "$__nyashell_command"
    ) 2>&9 9>&-
    __nyashell_mark stepped "$?"
    builtin unset __nyashell_carried
}

__nyashell_edit() {
    builtin local file
    file=$(builtin command mktemp) || builtin return
    builtin printf '%s\n' "$READLINE_LINE" >|"$file"
    builtin eval "${VISUAL:-${EDITOR:-vi}}" '"$file"' && READLINE_LINE=$(<"$file") READLINE_POINT=${#READLINE_LINE}
    builtin command rm -f -- "$file"
}

# A `bind -x` command of the user's. It runs from the prompt hook, where readline draws nothing.
__nyashell_run_widget() {
    builtin local __nyashell_code="${__nyashell_widget%%$'\037'*}" READLINE_LINE="${__nyashell_widget#*$'\037'}"
    builtin local READLINE_POINT="${READLINE_LINE%%$'\037'*}"
    READLINE_POINT=${#READLINE_POINT} READLINE_LINE=${READLINE_LINE/$'\037'/}
    builtin local __nyashell_entered=
    builtin unset __nyashell_widget
    __nyashell_mark start
    builtin eval -- "$__nyashell_code" 2>&9 9>&-
    __nyashell_mark buffer "${READLINE_LINE:0:READLINE_POINT}" "${READLINE_LINE:READLINE_POINT}" "$__nyashell_entered"
}

# For one line only: as a function, `exec 3>file` would lose its effect.
__nyashell_catch_exec() {
    builtin local pattern='[^[:alnum:]_-]exec +(-l +)?[^ ]*(sh|SHELL|BASH|\$0)' word="${1%% *}" BASH_REMATCH
    [[ " $1 ${BASH_ALIASES[${word:-.}]-}" =~ $pattern && -r $__nyashell_relaunch ]] || builtin return
    builtin declare -F exec >/dev/null && builtin return
    __nyashell_exec=1
    function exec {
        builtin unset -f exec
        [[ ${1-} == -l ]] && builtin set -- "${@:2}" -l
        if [[ $BASHPID == "$$" && /${*} =~ /(ba|z|fi)sh[^/\ ]*(\ (-[il]+|--login))*$ && /$1 =~ /(ba|z|fi)sh[^/]*$ ]]; then
            builtin export NYASHELL_NONCE="$__nyashell_nonce"
            builtin exec /bin/sh "$__nyashell_relaunch" "$@"
        fi
        builtin exec "$@"
    }
}

# bash-preexec takes the first command after its last prompt command for the user's, which would be
# one of ours. So its switch is thrown by `submit` instead.
__nyashell_defer_preexec() {
    [[ -n ${__bp_preexec_interactive_mode+set} ]] || builtin return 0
    __bp_preexec_interactive_mode=
    __bp_interactive_mode() { __bp_preexec_interactive_mode=${__nyashell_left:+on}; }
}

__nyashell_prompt() {
    builtin local __nyashell_status="$?" -
    builtin set +aeux
    [[ -n ${__nyashell_left-} ]] && builtin return
    __nyashell_unmark
    [[ -n ${__nyashell_step+set} ]] && __nyashell_run_step
    [[ -n ${__nyashell_widget+set} ]] && __nyashell_run_widget
    [[ -n ${__nyashell_exec-} ]] && builtin unset -f exec && __nyashell_exec=
    [[ -n ${__nyashell_unsaved-} ]] && builtin unset HISTFILE
    __nyashell_defer_preexec
    if [[ ! -t 9 || ! (-o emacs || -o vi) ]] || ! builtin shopt -q promptvars; then
        __nyashell_mark plain 'bash has line editing or promptvars off, or its standard error redirected'
        builtin return
    fi
    builtin local mode=emacs aliases="${BASH_ALIASES[*]@K}"
    [[ -o vi ]] && mode=vi
    builtin shopt -q interactive_comments || mode+=,no-comments
    __nyashell_mark done "$__nyashell_status" "$PWD" "${HISTCMD:-0}" "$mode" "$(HISTTIMEFORMAT=$'\037' builtin history 1)"
    if [[ $aliases != "$__nyashell_aliases" ]]; then
        __nyashell_mark aliases "${!BASH_ALIASES[@]}" "${BASH_ALIASES[@]}"
        __nyashell_aliases=$aliases
    fi
    __nyashell_bind
    # A prompt command that runs after this one could drop the marks: ask for another prompt.
    __nyashell_seat || __nyashell_mark reorder
    if __nyashell_fence; then __nyashell_mark_prompts; else __nyashell_left=1; fi
}

__nyashell_describe() {
    builtin local name reply
    reply=()
    while [[ -n $1 ]]; do
        name=${1%%$'\n'*}
        builtin set -- "${1#*$'\n'}"
        builtin declare -F -- "$name" >/dev/null && reply+=("$name" "$(builtin declare -f -- "$name")")
    done
    __nyashell_mark reply "${reply[@]}"
}

__nyashell_variables() {
    builtin local __nyashell_name IFS=$'\n'
    for __nyashell_name in $(builtin compgen -v); do
        [[ $__nyashell_name == __nyashell_* ]] ||
            builtin printf '%s=%s\0' "$__nyashell_name" "${!__nyashell_name}"
    done
}

__nyashell_check_syntax() {
    case $(builtin printf '%s\n' "$1" | LC_ALL=C BASH_ENV= "$BASH" -O extglob -n 2>&1) in
    *'unexpected EOF'* | *'unexpected end of file'* | *'by end-of-file'*) builtin printf incomplete ;;
    esac
}

__nyashell_request() {
    builtin local - __nyashell_line __nyashell_text
    builtin set +aeux
    IFS= builtin read -rs -d '' __nyashell_line
    builtin printf -v __nyashell_text %b "${__nyashell_line#* }"
    case ${__nyashell_line%% *} in
    submit)
        # A failed history expansion prompts again without running the hook, so it needs the marks.
        # So does a line that may remove the hook.
        [[ $__nyashell_text == *[\!^]* || $__nyashell_text == *PROMPT_COMMAND* ]] || __nyashell_unmark_prompt
        ((${#__nyashell_text} > 1000)) || __nyashell_catch_exec "$__nyashell_text"
        READLINE_LINE=$__nyashell_text READLINE_POINT=0
        __nyashell_mark echo
        [[ -n ${__bp_preexec_interactive_mode+set} && -n $__nyashell_text ]] && __bp_preexec_interactive_mode=on
        ;;
    reseat)
        __nyashell_seat
        __nyashell_typed+=$READLINE_LINE READLINE_LINE=
        __nyashell_mark echo
        ;;
    carry) __nyashell_carried=$__nyashell_text ;;
    step | widget)
        builtin printf -v "__nyashell_${__nyashell_line%% *}" %s "$__nyashell_text"
        READLINE_LINE=
        __nyashell_unmark_prompt
        __nyashell_mark echo
        ;;
    interrupt)
        __nyashell_mark hide
        builtin kill -INT $$
        ;;
    load)
        READLINE_LINE=$__nyashell_text READLINE_POINT=${#__nyashell_text}
        __nyashell_mark hide
        ;;
    take)
        __nyashell_mark reply "$READLINE_LINE"
        READLINE_LINE=
        ;;
    functions) __nyashell_describe "$__nyashell_text" ;;
    known) __nyashell_report reply builtin type -t -- "$__nyashell_text" ;;
    commands) __nyashell_report reply builtin compgen -c ;;
    variables) __nyashell_report reply __nyashell_variables ;;
    history) HISTTIMEFORMAT=$'\037' __nyashell_report reply builtin history "$__nyashell_text" ;;
    widgets) __nyashell_mark reply "$(builtin bind -X; builtin printf 'macros\n'; builtin bind -s)" ;;
    syntax) __nyashell_report reply __nyashell_check_syntax "$__nyashell_text" ;;
    esac
    builtin return 0
}

__nyashell_mark hello bash
if builtin shopt -q login_shell; then
    [[ -r /etc/profile ]] && builtin source /etc/profile
    if [[ -r ~/.bash_profile ]]; then
        builtin source ~/.bash_profile
    elif [[ -r ~/.bash_login ]]; then
        builtin source ~/.bash_login
    elif [[ -r ~/.profile ]]; then
        builtin source ~/.profile
    fi
else
    [[ -r /etc/bash.bashrc ]] && builtin source /etc/bash.bashrc
    [[ -r ~/.bashrc ]] && builtin source ~/.bashrc
fi

{
    # A background pane's commands are a program's. The file is let go at the first prompt, once it is read.
    [[ -n ${NYASHELL_UNSAVED_HISTORY-} ]] && __nyashell_unsaved=1
    builtin unset NYASHELL_UNSAVED_HISTORY
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)); then
        __nyashell_mark plain "bash $BASH_VERSION is older than 5.1"
    else
        __nyashell_seat || builtin :
        # A sourced file may replace the whole array.
        [[ -n $(builtin trap -p RETURN) ]] ||
            builtin trap '{ __nyashell_seat "$_" || builtin : "$_"; } 2>/dev/null' RETURN
    fi
} 2>/dev/null

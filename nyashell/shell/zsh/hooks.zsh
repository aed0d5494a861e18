# nyashell's half inside zsh. It is read before the user's files, so no alias is compiled into it.
# docs/shells.md describes the marks and requests.
# A function that runs the user's code has no `emulate`: that code needs the user's options.

builtin zmodload zsh/parameter zsh/sched zsh/zle zsh/zleparameter
builtin typeset -g __nyashell_nonce=$NYASHELL_NONCE __nyashell_fences=0 __nyashell_inits=0 __nyashell_aliases=
builtin typeset -g __nyashell_open=$'\e]7717;'$NYASHELL_NONCE';' __nyashell_close=$NYASHELL_NONCE$'\e\\'
builtin typeset -g __nyashell_line= __nyashell_reported= __nyashell_left=
# A background pane's commands are a program's.
builtin typeset -g __nyashell_unsaved=${NYASHELL_UNSAVED_HISTORY-}
builtin unset NYASHELL_NONCE NYASHELL_UNSAVED_HISTORY

# mark KIND FIELD...: one write, so that a background job cannot print into the middle.
__nyashell_mark() {
    builtin emulate -L zsh -o no_multibyte
    builtin local newline=$__nyashell_nonce$'\x1d'
    builtin print -rn -- "$__nyashell_open$1;${${(pj:\0:)@[2,-1]}//$'\n'/$newline}$__nyashell_close" >/dev/tty
}

# The prompts hold marks only while the editor is up, so commands see them as the user set them.
__nyashell_unmark() {
    builtin emulate -L zsh -o extended_glob
    builtin local name mark='%{'${(b)__nyashell_open}'[a-z]##;'${(b)__nyashell_close}'%}'
    for name in PS1 PS2 RPS1 RPROMPT; do
        [[ ${(P)name} == *$__nyashell_nonce* ]] && builtin : ${(P)name::=${${(P)name}//$~mark}}
    done
    builtin return 0
}

__nyashell_mark_prompts() {
    builtin emulate -L zsh
    builtin local open="%{$__nyashell_open" close=";$__nyashell_close%}"
    __nyashell_unmark
    PS1=${open}prompt$close$PS1${open}drawn$close
    # This one stays: it tells where a command's output ends and zsh's sign for a missing newline begins.
    [[ $PROMPT_EOL_MARK == $open* || ${(t)PROMPT_EOL_MARK} == *export* ]] ||
        PROMPT_EOL_MARK=${open}end$close${PROMPT_EOL_MARK-%B%S%#%s%b}
    PS2=${open}more$close$PS2${open}drawn$close
    if [[ -n $RPROMPT ]]; then
        RPROMPT=${open}right$close$RPROMPT${open}drawn$close
    elif [[ -n $RPS1 ]]; then
        RPS1=${open}right$close$RPS1${open}drawn$close
    fi
}

# borrow WIDGET FUNCTION: ours stands in for the user's widget until `give_back WIDGET`.
__nyashell_borrow() {
    builtin emulate -L zsh
    [[ $widgets[$1] == user:$2 ]] && builtin return
    (($+widgets[$1])) && builtin zle -A $1 _nyashell_their_$1
    builtin zle -N $1 $2
}

__nyashell_give_back() {
    builtin emulate -L zsh
    [[ $widgets[$1] == user:__nyashell_* ]] || builtin return 0
    builtin zle -D $1
    (($+widgets[_nyashell_their_$1])) || builtin return 0
    builtin zle -A _nyashell_their_$1 $1
    builtin zle -D _nyashell_their_$1
}

# This one stays in place, because Ctrl-C can skip precmd. Each widget it displaces is kept, since a
# plugin may have wrapped ours, and a call from inside one goes on to the one before.
__nyashell_seat_line_init() {
    builtin emulate -L zsh
    [[ $widgets[zle-line-init] == user:__nyashell_line_init ]] && builtin return
    (($+widgets[zle-line-init])) && builtin zle -A zle-line-init _nyashell_their_init_$((++__nyashell_inits))
    builtin zle -N zle-line-init __nyashell_line_init
}

__nyashell_their_line_init() {
    builtin local __nyashell_depth="$((${__nyashell_depth:-$((__nyashell_inits + 1))} - 1))"
    ((__nyashell_depth < 1)) || builtin zle "_nyashell_their_init_$__nyashell_depth" -w
}

# A command may replace the hook arrays. The alarm then stands in for precmd, which otherwise cancels it.
__nyashell_seat() {
    builtin emulate -L zsh
    builtin typeset -ga precmd_functions preexec_functions
    precmd_functions=(${precmd_functions:#__nyashell_precmd} __nyashell_precmd)
    preexec_functions=(__nyashell_preexec ${preexec_functions:#__nyashell_preexec})
    builtin sched +0 __nyashell_precmd
}

__nyashell_cancel_alarm() {
    builtin emulate -L zsh
    builtin local index=$zsh_scheduled_events[(I)*:__nyashell_precmd]
    ((index == 0)) || builtin sched -$index
}

__nyashell_preexec() {
    { builtin unsetopt xtrace } 2>/dev/null # zsh restores it when a function returns
    __nyashell_unmark
} 2>/dev/null

__nyashell_carry() {
    builtin emulate -L zsh
    builtin local __nyashell_name
    for __nyashell_name in ${(k)parameters[(R)scalar*export*]}; do
        builtin print -r -- "builtin export $__nyashell_name=${(qq)${(P)__nyashell_name}}"
    done
    builtin print -r -- "builtin cd -q -- ${(qq)PWD}"
}

# An agent's step. It runs from precmd: there the terminal is in its normal mode, nothing enters
# history, and zsh restores $? afterwards. The subshell keeps it from changing this shell.
__nyashell_run_step() {
    builtin local __nyashell_command="$__nyashell_step"
    builtin unset __nyashell_step
    __nyashell_mark start
    (
        builtin unset HISTFILE zshexit_functions
        builtin trap '' TSTP
        builtin trap 'builtin exit 130' INT
        builtin eval -- "${__nyashell_carried-}" 2>/dev/null
        builtin trap '{ __nyashell_mark carry "$(__nyashell_carry)"; __nyashell_mark moved "$PWD" } 2>/dev/null' EXIT
        builtin export PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat AWS_PAGER= READNULLCMD=cat
        builtin export {BAT,GH,GLAB,DELTA,PSQL}_PAGER=cat
        function less more most { builtin command "$0" "$@" | builtin command cat }
        builtin eval -- "$__nyashell_command"
        builtin exit
    ) 2>/dev/tty
    __nyashell_mark stepped "$?"
    builtin unset __nyashell_carried
}

__nyashell_report() {
    builtin emulate -L zsh
    builtin local mode=emacs entry=$history[$((HISTCMD - 1))] number=$HISTCMD
    builtin local -a names texts
    names=(${(k)aliases} "-g "${(k)^galiases} "-s "${(k)^saliases})
    texts=("${(@v)aliases}" "${(@v)galiases}" "${(@v)saliases}")
    # zsh holds a line that it will not keep until the next one comes.
    [[ -o hist_ignore_space && $entry == ' '* ]] && entry= number=$((number - 1))
    # It keeps such a line until it exits, but never writes it down.
    [[ -n $HISTORY_IGNORE && $entry == $~HISTORY_IGNORE ]] && __nyashell_mark unsaved
    [[ $(builtin bindkey -lL main) == *' vi'* ]] && mode=vi
    [[ -o interactive_comments ]] || mode+=,no-comments
    __nyashell_mark done $1 $PWD $number $mode "$entry"
    if [[ "$names $texts" != $__nyashell_aliases ]]; then
        __nyashell_mark aliases "${(@)names}" "${(@)texts}"
        __nyashell_aliases="$names $texts"
    fi
    __nyashell_reported=1
}

__nyashell_precmd() {
    { builtin local __nyashell_status="$?"; builtin unsetopt xtrace } 2>/dev/null
    builtin setopt local_options no_err_exit no_err_return
    [[ -n $__nyashell_left ]] && builtin return 0
    __nyashell_seat_line_init
    __nyashell_cancel_alarm
    __nyashell_unmark
    [[ -n ${__nyashell_step+set} ]] && __nyashell_run_step
    [[ -n ${__nyashell_exec-} ]] && builtin unfunction exec
    builtin unset __nyashell_exec ${__nyashell_unsaved:+HISTFILE}
    if [[ ! -o zle ]]; then
        __nyashell_mark plain 'zsh has its line editor off'
        (( ${precmd_functions[(I)__nyashell_precmd]-0} )) || precmd_functions+=(__nyashell_precmd)
        builtin return 0
    fi
    __nyashell_report "$__nyashell_status"
    __nyashell_mark_prompts
} 2>/dev/null

# Reads the terminal up to nyashell's token and hands back whatever came first, so that the editor
# never sees a typed key. `read` prints its mark only after echo is off. Fails if told to leave.
__nyashell_fence() {
    builtin emulate -L zsh -o no_multibyte
    builtin local piece typed token=$__nyashell_nonce:$((++__nyashell_fences))
    builtin local mark="${__nyashell_open}fence;$__nyashell_fences$__nyashell_close"
    while IFS= builtin read -rs -d '' "piece?$mark" </dev/tty; do
        typed+=$piece
        [[ $piece == *$token ]] && builtin break
        [[ $piece == *${token}:leave ]] && builtin return 1
    done
    __nyashell_mark typed "$typed"
    # While keys are waiting the editor leaves the terminal in line mode, until it next redraws.
    [[ $typed == $token ]] || { builtin zle .redisplay; builtin zle -R }
    builtin return 0
}

__nyashell_line_init() {
    builtin local __nyashell_status="$?"
    builtin setopt local_options no_err_exit no_err_return
    if [[ -n $__nyashell_left${__nyashell_depth-} || $CONTEXT == vared || $CONTEXT == select ]]; then
        __nyashell_their_line_init
        builtin return 0
    fi
    __nyashell_cancel_alarm
    [[ $CONTEXT == start && -z $__nyashell_reported ]] && __nyashell_report "$__nyashell_status"
    __nyashell_reported=
    if ! __nyashell_fence; then
        __nyashell_left=1
        __nyashell_preexec
        builtin zle .reset-prompt
        builtin return 0
    fi
    __nyashell_their_line_init
    [[ $PS1 == "%{$__nyashell_open"*"$__nyashell_close%}" ]] || __nyashell_redraw
    # From `print -z`, or a history expansion that is to be verified.
    [[ -n $BUFFER ]] && __nyashell_mark buffer "$LBUFFER" "$RBUFFER"
    BUFFER=
    builtin zle -N _nyashell_request __nyashell_request
    builtin zle -N _nyashell_accept __nyashell_accept
    builtin bindkey -M "$KEYMAP" $'\x1e1' _nyashell_request $'\x1e2' _nyashell_accept
    __nyashell_mark ready
} 2>/dev/null

__nyashell_redraw() {
    __nyashell_mark_prompts
    builtin zle .reset-prompt
    builtin zle -R
}

__nyashell_accept() {
    __nyashell_borrow zle-line-finish __nyashell_line_finish
    builtin zle .accept-line
} 2>/dev/null

# The line goes in only now, after the editor's last drawing, so nothing has to be hidden.
__nyashell_line_finish() {
    builtin setopt local_options no_err_exit no_err_return
    [[ -n ${widgets[_nyashell_their_zle-line-finish]-} ]] && builtin zle _nyashell_their_zle-line-finish -w
    __nyashell_give_back zle-line-finish
    __nyashell_seat
    builtin zle -I
    BUFFER=$__nyashell_line __nyashell_line=
    [[ -z $BUFFER ]] || __nyashell_mark start
} 2>/dev/null

# For one line only: as a function, `exec 3>file` would lose its effect.
__nyashell_catch_exec() {
    builtin emulate -L zsh -o extended_glob
    [[ " $1 ${aliases[${${(z)1}[1]}]} " == *[^[:alnum:]_-]exec\ ##(-l\ ##|)[^\ ]#(sh|SHELL|\$0)* ]] || builtin return
    (($+functions[exec])) || [[ ! -r $__nyashell_folder/../relaunch.sh ]] && builtin return
    builtin typeset -g __nyashell_exec=exec
    function exec {
        builtin emulate -L zsh -o extended_glob
        [[ $1 == -l ]] && builtin set -- "${@[2,-1]}" -l
        builtin unfunction exec
        if [[ $ZSH_SUBSHELL == 0 && ${1:t} == (ba|z|fi)sh* && " ${@[2,-1]} " == (\ #(-[il]##|--login))#\ # ]]; then
            builtin export NYASHELL_NONCE=$__nyashell_nonce
            builtin exec /bin/sh ${__nyashell_folder:h}/relaunch.sh "$@"
        fi
        builtin exec "$@"
    }
}

__nyashell_completer() {
    if [[ -n ${functions[_main_complete]-} ]]; then
        _main_complete
    else
        PREFIX=${(Q)PREFIX}
        builtin zmodload zsh/compctl && builtin compcall -D
    fi
    compstate[insert]=$__nyashell_insert compstate[list]=
}

__nyashell_complete() {
    builtin local __nyashell_insert="$1"
    builtin zle -C _nyashell_complete .complete-word __nyashell_completer
    BUFFER=$2 CURSOR=${#2}
    builtin zle _nyashell_complete
    __nyashell_mark reply "$BUFFER"
    BUFFER=
}

__nyashell_edit() {
    builtin emulate -L zsh
    () {
        builtin eval "${VISUAL:-${EDITOR:-vi}}" '"$1"' </dev/tty && BUFFER=$(<$1) CURSOR=$#BUFFER
    } =(<<<$BUFFER)
}

__nyashell_note_accept() { __nyashell_entered=enter }
__nyashell_draw_nothing() { }

# run_widget NAME LEFT RIGHT. If it accepts its line, that line goes to the guard like any other.
__nyashell_run_widget() {
    builtin local __nyashell_entered=
    builtin zle -N __nyashell_edit
    __nyashell_borrow accept-line __nyashell_note_accept
    __nyashell_borrow reset-prompt __nyashell_draw_nothing
    __nyashell_borrow redisplay __nyashell_draw_nothing
    LBUFFER=$2 RBUFFER=$3
    __nyashell_mark start
    {
        builtin zle "$1" -w 2>/dev/tty
    } always {
        __nyashell_give_back accept-line
        __nyashell_give_back reset-prompt
        __nyashell_give_back redisplay
        __nyashell_mark buffer "$LBUFFER" "$RBUFFER" "$__nyashell_entered"
        BUFFER=
        builtin print -n $'\r\e[K' >/dev/tty # a plugin may have drawn the line
    }
    __nyashell_mark submitted
    __nyashell_accept
}

__nyashell_answer() {
    builtin emulate -L zsh
    builtin local __nyashell_name
    builtin local -a __nyashell_reply __nyashell_words
    case $1 in
    functions)
        for __nyashell_name in ${(f)2}; do
            (($+functions[$__nyashell_name])) &&
                __nyashell_reply+=($__nyashell_name "$__nyashell_name () {"$'\n'$functions[$__nyashell_name]$'\n}')
        done ;;
    known) builtin whence -- "$2" >/dev/null && __nyashell_reply=(yes) ;;
    commands)
        __nyashell_words=(${(k)commands} ${(k)builtins} ${(k)aliases} ${${(k)functions}:#_*} ${(k)reswords})
        __nyashell_reply=("${(F)__nyashell_words}") ;;
    variables)
        for __nyashell_name in ${${(k)parameters[(R)scalar*]}:#(__nyashell_*|[^[:alpha:]_]*)}; do
            __nyashell_reply+=("$__nyashell_name=${${(P)__nyashell_name}//$__nyashell_nonce}")
        done ;;
    history)
        if (($2 > 5000)); then
            __nyashell_reply=("${(@Oav)history}")
        else
            for ((__nyashell_name = HISTCMD > $2 ? HISTCMD - $2 : 1; __nyashell_name < HISTCMD; __nyashell_name++)); do
                __nyashell_reply+=($history[$__nyashell_name])
            done
        fi
        [[ -o hist_ignore_space ]] && __nyashell_reply=(${__nyashell_reply:# *}) ;;
    widgets)
        for __nyashell_name in ${(f)"$(builtin bindkey -M main)"}; do
            __nyashell_words=(${(z)__nyashell_name})
            [[ $widgets[$__nyashell_words[2]] == user:* && -z $widgets[.$__nyashell_words[2]] ]] &&
                __nyashell_reply+=("${(g:ce:)${(Q)__nyashell_words[1]}}" $__nyashell_words[2])
        done ;;
    esac
    __nyashell_mark reply "${(@)__nyashell_reply}"
}

__nyashell_request() {
    builtin local __nyashell_request __nyashell_text
    builtin setopt local_options no_err_exit no_err_return
    IFS= builtin read -r -d '' __nyashell_request </dev/tty
    builtin printf -v __nyashell_text %b "${__nyashell_request#* }"
    case ${__nyashell_request%% *} in
    submit)
        __nyashell_line=$__nyashell_text
        [[ ${#__nyashell_text} -gt 1000 ]] || __nyashell_catch_exec "$__nyashell_text"
        __nyashell_mark submitted ;;
    reseat) __nyashell_mark submitted ;;
    carry) __nyashell_carried=$__nyashell_text ;;
    step) __nyashell_step=$__nyashell_text; __nyashell_mark submitted ;;
    widget) __nyashell_run_widget "${(@ps:\x1f:)__nyashell_text}" ;;
    eof)
        __nyashell_mark submitted
        if [[ -o ignore_eof && $CONTEXT == start ]]; then
            builtin print -r "zsh: use 'exit' to exit." >/dev/tty
            __nyashell_accept
        else
            builtin zle -U $'\x04'
        fi ;;
    expand)
        BUFFER=$__nyashell_text CURSOR=${#__nyashell_text}
        builtin zle .expand-history
        __nyashell_mark reply "$BUFFER"
        BUFFER= ;;
    candidates) __nyashell_complete all "$__nyashell_text" ;;
    complete) __nyashell_complete 1 "$__nyashell_text" ;;
    redraw) __nyashell_redraw; __nyashell_mark reply ;;
    *) __nyashell_answer "${__nyashell_request%% *}" "$__nyashell_text" ;;
    esac
    builtin return 0
} 2>/dev/null

__nyashell_mark hello zsh
builtin sched +0 __nyashell_precmd

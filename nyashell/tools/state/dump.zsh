# Prints a script that gives another zsh this one's directory, variables, functions and aliases.
() {
    builtin local __nyashell_name __nyashell_kind
    for __nyashell_name __nyashell_kind in "${(@kv)parameters}"; do
        [[ $__nyashell_name == (__nyashell*|HISTFILE|ZDOTDIR|_|*_functions) ]] && continue
        [[ $__nyashell_kind == *(readonly|undefined|hide)* ]] && continue
        if [[ $__nyashell_kind == scalar*export* ]]; then
            builtin print -r -- "builtin export $__nyashell_name=${(Pqq)__nyashell_name}"
        elif [[ $__nyashell_kind != *(special|tied|local)* || $__nyashell_name == fpath ]]; then
            builtin typeset -p -- $__nyashell_name
        fi
    done
    for __nyashell_name in ${(k)functions:#__nyashell*}; do
        builtin functions -- $__nyashell_name
    done
    builtin alias -L
    builtin print -r -- "builtin cd -q -- ${(qq)PWD}"
}

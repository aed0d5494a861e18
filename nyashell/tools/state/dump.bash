# Prints a script that gives another bash this one's directory, variables, functions and aliases.
# That script is read inside a function, where a plain `declare` would make locals.
builtin printf '%s\n' "builtin alias declare='declare -g'"
while IFS= builtin read -r __nyashell_name; do
    case $__nyashell_name in
    __nyashell* | BASH* | FUNCNAME | HISTFILE | PROMPT_COMMAND | PS[0-4] | LINENO | RANDOM | _) ;;
    *) builtin declare -p -- "$__nyashell_name" ;;
    esac
done < <(builtin compgen -v)
builtin printf '%s\n' 'builtin unalias declare'
builtin shopt -p
while IFS= builtin read -r __nyashell_name; do
    [[ $__nyashell_name == __nyashell* ]] || builtin declare -f -- "$__nyashell_name"
done < <(builtin compgen -A function)
builtin alias -p
builtin printf 'builtin cd -- %q\n' "$PWD"

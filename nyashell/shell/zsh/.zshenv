# zsh reads this first, because nyashell points ZDOTDIR here. The user's files see their own ZDOTDIR.
__nyashell_folder=$ZDOTDIR
if [[ -n ${NYASHELL_ZDOTDIR+set} ]]; then ZDOTDIR=$NYASHELL_ZDOTDIR; else builtin unset ZDOTDIR; fi
builtin unset NYASHELL_ZDOTDIR
builtin source "$__nyashell_folder/hooks.zsh"
if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then builtin source "${ZDOTDIR-$HOME}/.zshenv"; fi

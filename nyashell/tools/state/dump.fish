# Prints a script that gives another fish this one's directory, variables and functions.
for __nyashell_name in (set --names)
    string match -qr '^(_|fish_(?!function_path)|(history|status|pipestatus|argv|umask|version|PWD|SHLVL)$)' -- $__nyashell_name
    and continue
    set -l __nyashell_scope -g
    set -qx $__nyashell_name; and set __nyashell_scope -gx
    echo set $__nyashell_scope $__nyashell_name (string escape -- $$__nyashell_name)
end
# Those with a file of their own load from there.
set -l __nyashell_files (path change-extension '' (path basename $fish_function_path/*.fish))
for __nyashell_name in (functions --all --names | string match -rv '^(__nyashell|__fish|fish_)')
    contains -- $__nyashell_name $__nyashell_files; or functions -- $__nyashell_name
end
echo builtin cd (string escape -- $PWD)

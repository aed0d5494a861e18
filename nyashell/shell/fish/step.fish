# One step of an agent's, in a fish of its own. Its input comes through a pipe, which `ps` does not show.
read -gz __nyashell_nonce
read -gz __nyashell_command
read -gz __nyashell_carried
read -gz __nyashell_definitions
while read -lz folder
    set -ga __nyashell_path $folder
end
set -g fish_function_path $__nyashell_path

function __nyashell_mark
    printf '\e]7717;%s;%s;%s%s\a\n' $__nyashell_nonce $argv[1] "$argv[2]" $__nyashell_nonce >/dev/tty
end

function __nyashell_carry
    for name in (set --export --names | string match -rv '^(PWD|SHLVL|_)$')
        echo set -gx $name (string escape -- $$name)
    end
    echo builtin cd (string escape -- $PWD)
end

function __nyashell_finish --on-event fish_exit
    __nyashell_mark carry (__nyashell_carry | string collect)
    __nyashell_mark moved $PWD
end

status job-control none
for __nyashell_name in less more most
    function $__nyashell_name -V __nyashell_name
        command $__nyashell_name $argv | command cat
    end
end
eval $__nyashell_definitions 2>/dev/null
eval $__nyashell_carried 2>/dev/null
for __nyashell_name in PAGER MANPAGER {GIT,SYSTEMD,BAT,GH,GLAB,DELTA,PSQL}_PAGER
    set -gx $__nyashell_name cat
end
set -gx AWS_PAGER ''
eval $__nyashell_command </dev/tty

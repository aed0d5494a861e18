# nyashell's half inside fish, read after the user's files.
# docs/shells.md describes the marks and requests.

set -g __nyashell_nonce $NYASHELL_NONCE
set -g __nyashell_open \e']7717;'$NYASHELL_NONCE';'
set -g __nyashell_close $NYASHELL_NONCE\e\\
set -g __nyashell_folder (string replace -r '/[^/]*$' '' -- $NYASHELL_HOOKS)
set -g __nyashell_fences 0
set -g __nyashell_status 0
set -e NYASHELL_NONCE
set -e NYASHELL_HOOKS
# A background pane's commands are a program's.
set -q NYASHELL_UNSAVED_HISTORY; and set -g fish_private_mode 1
set -e NYASHELL_UNSAVED_HISTORY

# mark KIND FIELD...: one write, so that a background job cannot print into the middle.
function __nyashell_mark
    set -l fields
    set -q argv[2]; and set fields (string replace -a \n $__nyashell_nonce\x1d -- $argv[2..])
    printf '%s%s;%s'(string repeat -n (count $fields[2..]) '\0%s'; echo)[1]'%s' \
        $__nyashell_open $argv[1] "$fields[1]" $fields[2..] $__nyashell_close >/dev/tty
end

function __nyashell_return
    return $argv[1]
end

# The prompt functions are ours only while the editor is up, so commands see the user's own.
# Ctrl-C can stop this or its reverse anywhere, so a saved function is not saved again.
function __nyashell_borrow_prompts
    set -q __nyashell_borrowed; and return
    for name in fish_mode_prompt fish_prompt fish_right_prompt
        contains $name $__nyashell_saved; and continue
        set -l source __nyashell_nothing
        functions -q $name; and set source $name
        functions -e __nyashell_their_$name
        functions -c $source __nyashell_their_$name
        set -ga __nyashell_saved $name
    end
    function fish_mode_prompt
        set -g __nyashell_mode_text (__nyashell_their_fish_mode_prompt 2>/dev/null)
    end
    function fish_prompt
        set -g __nyashell_prompt_text (__nyashell_their_fish_prompt)
    end
    function fish_right_prompt
        __nyashell_draw (__nyashell_their_fish_right_prompt)
    end
    set -g __nyashell_borrowed
end

function __nyashell_nothing
end

function __nyashell_give_prompts_back
    set -e __nyashell_borrowed
    for name in $__nyashell_saved
        functions -e $name
        functions -c __nyashell_their_$name $name
    end
    set -g __nyashell_saved
end

function __nyashell_draw
    set -l fish_trace
    # Ctrl-C can cut the fish_prompt event short.
    set -q __nyashell_running; and __nyashell_report
    set -q __nyashell_left; and return
    set -l left (string join '' -- $__nyashell_mode_text)
    set -l text "$left$__nyashell_prompt_text[1]"
    for line in $__nyashell_prompt_text[2..]
        set text "$text"\r\n"$line"
    end
    __nyashell_mark prompts "$text" (string join '' -- $argv '')
    __nyashell_mark ready
end

# Reads the terminal up to nyashell's token and hands back whatever came first, so that the editor
# never sees a typed key. Fails if told to leave.
function __nyashell_fence
    set -g __nyashell_fences (math $__nyashell_fences + 1)
    set -l token $__nyashell_nonce:$__nyashell_fences
    set -l typed ''
    while __nyashell_mark fence $__nyashell_fences; and read -lz piece </dev/tty
        set typed "$typed$piece"
        string match -q -- "*$token" "$piece"; and break
        string match -q -- "*$token:leave" "$piece"; and return 1
    end
    __nyashell_mark typed "$typed"
end

function __nyashell_report
    set -l mode emacs
    string match -qr 'vi_|hybrid' -- "$fish_key_bindings"; and set mode vi
    builtin history search -z --max 1 | read -lz entry
    __nyashell_mark done $__nyashell_status $PWD 0 $mode "$entry"
    set -l names (abbr --list)
    set -q names[1]; and abbr --show | string match -q -- '* --regex *'; and set -a names '*'
    if test "$names" != "$__nyashell_abbreviations"
        __nyashell_mark abbreviations $names
        set -g __nyashell_abbreviations "$names"
    end
    set mode $fish_bind_mode
    for mode in $mode default insert
        bind -M $mode \x1e1 __nyashell_request
        bind -M $mode \x1e2 __nyashell_accept
        bind -M $mode \x1e3 expand-abbr
        bind -M $mode \x1e4 delete-or-exit
        bind -M $mode \r __nyashell_enter
        bind -M $mode \n __nyashell_enter
    end
    # In tmux, fish 3 asks for focus reports at its prompt. They would pass for keys at ours.
    functions -e __fish_enable_focus
    set -e __nyashell_reading
    if not __nyashell_fence
        set -g __nyashell_left
        __nyashell_give_prompts_back
        functions -e __nyashell_prompt __nyashell_preexec __nyashell_postexec
        commandline -f repaint
    end
    set -e __nyashell_running
end

function __nyashell_prompt --on-event fish_prompt
    set -l fish_trace
    set -g __nyashell_running
    __nyashell_borrow_prompts
    __nyashell_report
end

function __nyashell_preexec --on-event fish_preexec
    set -l fish_trace
    __nyashell_give_prompts_back
    set -g __nyashell_running
    set -q __nyashell_step; and return
    __nyashell_mark start
    # `exec` is a keyword, so the line is caught here instead.
    string match -qr '^\s*exec\s+(?<shell>[^\s;|&()]+)(?<options>(\s+(-[il]+|--login))*)\s*$' -- $argv[1]; or return
    eval set shell $shell
    if string match -qr '(^|/)(ba|z|fi)sh[^/]*$' -- "$shell"; and command -q $shell
        builtin history save
        set -gx NYASHELL_NONCE $__nyashell_nonce
        exec /bin/sh (string replace -r 'fish$' relaunch.sh -- $__nyashell_folder) $shell (string split -n ' ' -- $options)
    end
end

function __nyashell_postexec --on-event fish_postexec
    set -g __nyashell_status $status
    set -l fish_trace
    __nyashell_borrow_prompts
    __nyashell_mark end
end

function __nyashell_read --on-event fish_read
    set -g __nyashell_reading
end

# Enter reaches this editor only if Ctrl-C has cut every hook short. The line goes back unrun.
function __nyashell_enter
    if not set -q __nyashell_reading; and not set -q __nyashell_left
        __nyashell_mark typed "$(commandline)"\r
        commandline -r ''
    end
    commandline -f execute
end

function __nyashell_accept
    commandline -f execute
end

# The user's functions and unexported variables that the text names, as a script for another fish.
function __nyashell_definitions
    set -l __nyashell_seen
    set -l __nyashell_words (string match -ra '[\w.:+-]+' -- $argv)
    while set -q __nyashell_words[1]
        set -l word $__nyashell_words[1]
        set -e __nyashell_words[1]
        contains -- $word $__nyashell_seen; and continue
        set -a __nyashell_seen $word
        if __nyashell_is_users_function $word
            functions -- $word
            set -a __nyashell_words (functions -- $word | string match -ra '[\w.:+-]+')
        end
        if contains -- $word $argv[2..]; or not string match -qr '^\w+$' -- $word; or set -qx $word
            continue
        end
        if set -qg $word; or set -qU $word
            echo set -g $word (string escape -- $$word) '2>/dev/null'
        end
    end
end

function __nyashell_is_users_function
    functions -q -- $argv[1]; or return
    not string match -qr '^(embedded:|'(string escape --style=regex -- "$__fish_data_dir/functions/")')(?!.*alias\.fish)' -- (functions --details -- $argv[1])
end

# An agent's step. fish has no subshell, so it runs in another fish that reads no settings.
function __nyashell_run_step
    set -l last $__nyashell_status
    set -l script (__nyashell_definitions "$__nyashell_step" history status pipestatus)
    set -l fish (status fish-path)
    set -l control interactive
    status is-full-job-control; and set control full
    set -l step $__nyashell_step
    set -l carried $__nyashell_carried
    set -e __nyashell_step
    set -e __nyashell_carried
    # Its own process group, so that it can be killed alone.
    status job-control full
    __nyashell_mark start
    printf '%s\0' $__nyashell_nonce "$step" "$carried" (string join \n -- $script '' | string collect -N) $fish_function_path |
        $fish --no-config $__nyashell_folder/step.fish
    __nyashell_mark stepped $status
    status job-control $control
    # One more, empty line makes fish forget this one.
    __nyashell_mark again
    return $last
end

function __nyashell_edit
    set -l file (mktemp)
    set -l editor $VISUAL $EDITOR vi
    commandline >$file
    eval $editor[1] $file </dev/tty; and commandline -r -- (string collect <$file)
    command rm -f $file
end

function __nyashell_run_widget
    set -l parts (string split \x1f -- $argv[1])
    commandline -r -- "$parts[2]$parts[3]"
    commandline -C (string length -- "$parts[2]")
    __nyashell_mark start
    eval $parts[1]
    set -l text (commandline | string collect)
    set -l cursor (commandline -C)
    commandline -r ''
    __nyashell_mark buffer "$(string sub -l $cursor -- "$text")" "$(string sub -s (math $cursor + 1) -- "$text")"
    __nyashell_mark echo
    commandline -f execute
end

function __nyashell_widgets
    for line in (bind --user -M $fish_bind_mode)
        echo $line | read -lat words
        argparse -i M= m= k -- $words[2..]; or continue
        set -q _flag_k; or contains -- $argv[2] (bind --function-names); or printf '%s\0' $argv[1] (string join \; -- $argv[2..])
    end
end

function __nyashell_variables
    for __nyashell_name in (set --names | string match -rv '^(__nyashell_|history$|argv$)')
        printf '%s=%s\0' $__nyashell_name "$$__nyashell_name"
    end
end

function __nyashell_candidates
    complete --escape --do-complete=$argv[1] | string replace -r '\t.*' ''
end

function __nyashell_submit -a text
    commandline -r -- $text
    if test -n "$text"; and not commandline --is-valid
        # As in fish, the line stays in the editor under its error.
        set -l fish (status fish-path)
        commandline -r ''
        __nyashell_mark submitted
        printf '%s\n' $text | $fish --no-config --no-execute 2>&1 | string replace 'Standard input' fish >/dev/tty
        __nyashell_mark buffer $text ''
    else if test -n "$text" -a -n "$__nyashell_abbreviations"
        # The line was rated as it stands; after a space, Enter expands nothing more.
        commandline -r -- "$text "
    end
    __nyashell_mark echo
end

function __nyashell_request
    set -l fish_trace
    read -lz __nyashell_request </dev/tty
    set -l __nyashell_parts (string split -m 1 ' ' -- $__nyashell_request)
    printf '%b\0' "$__nyashell_parts[2]" | read -lz __nyashell_text
    switch $__nyashell_parts[1]
        case submit
            __nyashell_submit "$__nyashell_text"
        case carry
            set -g __nyashell_carried $__nyashell_text
        case step
            set -g __nyashell_step $__nyashell_text
            commandline -r ' __nyashell_run_step'
            __nyashell_mark echo
        case widget
            __nyashell_run_widget $__nyashell_text
        case reseat
            set -l typed (commandline | string collect)
            commandline -r ''
            __nyashell_mark typed "$typed"
            __nyashell_mark echo
        case interrupt
            __nyashell_mark echo
            commandline -f execute
        case eof
            # If fish refuses, it draws its prompt again with no event.
            set -g __nyashell_running
            __nyashell_mark submitted
        case load
            __nyashell_mark hide
            commandline -r -- $__nyashell_text
        case take
            set -l text (commandline | string collect)
            commandline -r ''
            __nyashell_mark reply "$text"
        case expand
            __nyashell_mark reply $__nyashell_text
        case syntax
            commandline -r -- $__nyashell_text
            commandline --is-valid
            set -l verdict (string match 2 $status)
            commandline -r ''
            __nyashell_mark reply $verdict
        case candidates complete
            commandline -r -- $__nyashell_text
            set -l word (commandline -t | string collect)
            commandline -r ''
            set -l found (__nyashell_candidates $__nyashell_text)
            if test $__nyashell_parts[1] = candidates
                __nyashell_mark reply "$word" $found
            else
                set -l kept (math (string length -- $__nyashell_text) - (string length -- "$word"))
                __nyashell_mark reply "$(string sub -l $kept -- $__nyashell_text)$(string replace -r '[^/=@:.,-]$' '$0 ' -- $found[1])"
            end
        case functions
            set -l reply
            for name in (string split -n \n -- $__nyashell_text)
                __nyashell_is_users_function $name; and set -a reply $name (functions -- $name | string collect)
            end
            __nyashell_mark reply $reply
        case known
            __nyashell_mark reply (type -q -- $__nyashell_text; and echo yes)
        case commands
            __nyashell_mark reply (__nyashell_candidates '' | string collect)
        case variables
            __nyashell_mark reply (__nyashell_variables | string split0)
        case history
            __nyashell_mark reply (builtin history search -z --max $__nyashell_text | string split0)
        case widgets
            __nyashell_mark reply (__nyashell_widgets | string split0)
        case '*'
            __nyashell_mark reply
    end
end

__nyashell_mark hello fish

# fish completion for the pd command that this file is named after. Options are read from --help,
# where the name of an argument says what to offer: FILE, DIR, PID, TID, EVENT, or choices written
# "a|b|c".

function __pd_events
    pd-list --tsv 2>/dev/null | tail -n +2 | cut -f 1,2
end

function __pd_threads
    path basename /proc/*/task/*
end

# Offer what a command prints, after the items of the list that are typed already.
function __pd_in_list
    set -l typed (commandline -ct | string replace -r -- '^(--[^=]+=|-.)' '' | string replace -r '[^,]*$' '')
    printf '%s\n' "$typed"($argv)
end

function __pd_complete -a program
    # The help of a long option starts on the next line.
    set -l text ($program --help 2>/dev/null | string collect)
    for line in (string replace -ra -- '\n {9,}' '  ' $text)
        string match -qr -- '^  (-(?<letter>[^-])(, )?|    (?=--))(--(?<name>\S+))?( (?<argument>\S+))?  +(?<help>.*)' $line
        or continue
        set -l flags --description $help
        test -n "$letter"; and set -a flags -s $letter
        test -n "$name"; and set -a flags -l $name
        switch "$argument"
            case ''
            case 'FILE*'
                set -a flags -rF
            case 'DIR*'
                set -a flags -xa '(__fish_complete_directories)'
            case 'EVENT*'
                set -a flags -xa '(__pd_in_list __pd_events)'
            case 'PID*'
                set -a flags -xa '(__pd_in_list __fish_complete_pids)'
            case 'TID*'
                set -a flags -xa '(__pd_in_list __pd_threads)'
            case '*|*'
                set -a flags -xa (string split '|' $argument | string replace -r '\[.*' '' | string join ' ')
            case '*'
                set -a flags -x
        end
        complete -c $program $flags
    end
    if contains $program pd-record pd-stat
        complete -c $program -a '(__fish_complete_command)'
    end
end

__pd_complete (status basename | string replace .fish '')

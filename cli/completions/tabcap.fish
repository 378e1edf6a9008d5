# Completion for fish. The command itself knows the candidates.

function __tabcap_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l option (string match -r -- '^--[^=]*=' $typed)
    set -l value (string replace -r -- '^--[^=]*=' '' $typed)

    for line in ($words[1] --complete $words[2..] "$typed" 2>/dev/null)
        switch $line
            case \tfiles
                __fish_complete_path "$value"
            case \tfolders
                __fish_complete_directories "$value"
            case '*'
                printf '%s\n' $line
        end
    end | string replace -r -- '^' "$option"
end

complete -c tabcap -f -a '(__tabcap_complete)'

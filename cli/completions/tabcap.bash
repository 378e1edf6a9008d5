# Completion for bash, on top of bash-completion. The command itself knows the candidates.

_tabcap() {
    local cur prev words cword line word
    _init_completion -n =: || return
    # Readline replaces only what follows the equals sign.
    [[ $cur == --*=* ]] && cur=${cur#*=}

    while IFS= read -r line; do
        case $line in
        $'\t'files) _filedir ;;
        $'\t'folders) _filedir -d ;;
        *) printf -v word %q "${line%%$'\t'*}" && COMPREPLY+=("$word") ;;
        esac
    done < <("${1/#\~\//$HOME/}" --complete "${words[@]:1:cword}" 2>/dev/null)
}

complete -F _tabcap tabcap

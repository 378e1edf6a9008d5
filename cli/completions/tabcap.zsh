#compdef tabcap
# Completion for zsh. The command itself knows the candidates.

local line result=1
local -a lines candidates
lines=(${(f)"$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
compset -P 1 '--*='

for line in $lines; do
    case $line in
    $'\t'files) _files && result=0 ;;
    $'\t'folders) _files -/ && result=0 ;;
    *) candidates+=(${${${line%$'\t'}//:/\\:}/$'\t'/:}) ;;
    esac
done
_describe tabcap candidates && result=0
return result

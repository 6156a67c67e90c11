# shellcheck shell=bash
# Bash completion for tallymark. Commands and options come from its own --help.
_tallymark() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
    [[ $word == = ]] && word=
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        choices=$(tallymark --help | awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }')
    elif [[ $previous == --by ]]; then
        choices='thread rank node socket'
    elif [[ $previous == --format && ${COMP_WORDS[1]} == report ]]; then
        choices='table csv json html'
    elif [[ $word == -* ]]; then
        choices=$(tallymark "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^ +(-., )?--[a-z-]+' |
            grep -oE -- '--.*')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _tallymark tallymark

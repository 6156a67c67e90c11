# shellcheck shell=bash
# Bash completion for tallymark. Commands, options and their values come from tallymark itself.

# Whether the word at the cursor comes after the program that `run` or `instrument` starts.
# Bash makes words of = and :, which here glue a value together.
_tallymark_is_past_program() {
    local i is_value=
    [[ ${COMP_WORDS[1]} == run || ${COMP_WORDS[1]} == instrument ]] || return
    for ((i = 2; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --) return 0 ;;
        -e | --events | -o | --output | = | :*) is_value=yes ;;
        -*) is_value= ;;
        *)
            [[ $is_value ]] || return 0
            is_value=
            ;;
        esac
    done
    return 1
}

# _tallymark_options [COMMAND]
_tallymark_options() {
    tallymark "$@" --help 2>/dev/null | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p'
}

# _tallymark_values COMMAND OPTION: those that it names when it refuses another.
_tallymark_values() {
    { tallymark "$1" "$2" '?' 2>&1 || :; } | sed -nE "s/.* takes (.*) or (.*), not '.'$/\1 \2/p" | tr -d ,
}

_tallymark() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local command=${COMP_WORDS[1]} choices='' kept=''
    [[ $word == = ]] && word=
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)) && [[ $word == -* ]]; then
        choices=$(_tallymark_options)
    elif ((COMP_CWORD == 1)); then
        choices=$(tallymark --help | awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }')
    elif ! _tallymark_is_past_program; then
        case "$command $previous" in
        'report -b' | 'report --by' | 'report -f' | 'report --format' | 'diff -f' | 'diff --format' | \
            'top -f' | 'top --format')
            choices=$(_tallymark_values "$command" "$previous")
            ;;
        'run -e' | 'run --events')
            choices="none $(tallymark list 2>/dev/null | sed -nE 's|^  ([[:alnum:]_./:-]+)( .*)?$|\1|p' | sort -u)"
            kept=${word%"${word##*,}"}
            ;;
        *) [[ $word != -* ]] || choices=$(_tallymark_options "$command") ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -P "$kept" -W "$choices" -- "${word#"$kept"}")
}
complete -o default -F _tallymark tallymark

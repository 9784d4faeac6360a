# shellcheck shell=bash
# Written by 'make manual' from the tables in src/. Do not edit.

_ncflame_commands() {
    commands='diff svg fold top print info export record bench'
}

# Sets the command's options, and whether it runs a program.
_ncflame_options() {
    case $command in
    '') options='--output --width --format --strict --weights --window --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --via-perf --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --base --base-time --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --help --version' ;;
    'diff') options='--output --width --format --strict --weights --window --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --via-perf --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --base --base-time --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --help --version' ;;
    'svg') options='--output --format --strict --weights --window --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --via-perf --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --base --base-time --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --title --subtitle --notes --width --height --minwidth --fonttype --fontsize --fontwidth --countname --nametype --bgcolors --hash --random --cp --flamechart --negate --total --factor --help --version' ;;
    'fold') options='--output --format --strict --weights --window --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --via-perf --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --base --base-time --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --help --version' ;;
    'top') options='--output --json --lines --waits --sort --limit --fail-above --format --strict --weights --window --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --via-perf --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --base --base-time --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --help --version' ;;
    'print') options='--output --width --format --strict --weights --window --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --via-perf --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --base --base-time --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --help --version' ;;
    'info') options='--output --json --format --strict --weights --window --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --via-perf --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --base --base-time --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --help --version' ;;
    'export') options='--output --format --strict --weights --window --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --via-perf --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --base --base-time --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --help --version' ;;
    'record') program=yes options='--all-cpus --attach --freq --period --sample-event --call-graph --sampler --off-cpu --heap --no-python --duration --save --snapshots --on-wait --keep --output --width --format --strict --weights --window --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --via-perf --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --base --base-time --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --help --version' ;;
    'bench') options='--freq --runs --duration --warmup --prepare --fail-above --save --off-cpu --heap --no-python --output --json --limit --strict --weights --jobs --max-memory --inline --no-inline --unknown --symfs --kallsyms --pid --tid --kernel --jit --all --addrs --no-comm --event --time --thread --cpu --no-idle --idle --focus --ignore --hide --show-from --collapse-recursion --by-module --own-code --own --not-own --merge-lines --reverse --normalize --layout --swap --strip-hex --view --select --source-map --instructions --objdump --inverted --self --by-total --chains --search --zoom --colors --order --ascii --no-mouse --help --version' ;;
    esac
}

# Sets the values of an option. Fails if it takes none.
_ncflame_values() {
    case $command:$1 in
    *:--attach | *:-p) values='' ;;
    *:--freq | *:-F) values='' ;;
    *:--period | *:-c) values='' ;;
    *:--sample-event | *:-e) values='' ;;
    *:--call-graph) values='' ;;
    *:--sampler) values='auto events ptrace perf' ;;
    *:--duration) values='' ;;
    *:--save) values='FILE' ;;
    *:--snapshots) values='' ;;
    *:--on-wait) values='' ;;
    *:--keep) values='' ;;
    *:--runs) values='' ;;
    *:--warmup) values='' ;;
    *:--prepare) values='' ;;
    *:--fail-above) values='' ;;
    *:--output | *:-o) values='FILE' ;;
    *:--width) values='' ;;
    *:--sort) values='self total name' ;;
    *:--limit) values='' ;;
    *:--format) values='cpuprofile speedscope jfr cprofile pprof pprof-raw callgrind jfr-text jstack sample bpftrace bcc dtrace perf folded diff' ;;
    *:--weights) values='samples' ;;
    *:--window) values='' ;;
    *:--jobs) values='' ;;
    *:--max-memory) values='' ;;
    *:--unknown) values='module function' ;;
    *:--symfs) values='' ;;
    *:--kallsyms) values='FILE' ;;
    *:--event) values='' ;;
    *:--event-filter) values='' ;;
    *:--time) values='' ;;
    *:--thread) values='' ;;
    *:--cpu) values='' ;;
    *:--focus) values='' ;;
    *:--ignore) values='' ;;
    *:--hide) values='' ;;
    *:--show-from) values='' ;;
    *:--own) values='' ;;
    *:--not-own) values='' ;;
    *:--base) values='FILE' ;;
    *:--base-time) values='' ;;
    *:--normalize) values='' ;;
    *:--layout) values='auto side stacked overlay' ;;
    *:--view) values='flame functions callers tree timeline evidence source' ;;
    *:--select) values='' ;;
    *:--source-map) values='' ;;
    *:--objdump) values='' ;;
    *:--chains) values='auto fold show' ;;
    *:--search) values='' ;;
    *:--zoom) values='' ;;
    *:--colors) values='heat kind module hot java js perl mem io wakeup chain red green blue aqua yellow purple orange' ;;
    *:--color) values='heat kind module hot java js perl mem io wakeup chain red green blue aqua yellow purple orange' ;;
    *:--order) values='weight name' ;;
    *:--title) values='' ;;
    *:--subtitle) values='' ;;
    *:--notes) values='' ;;
    *:--height) values='' ;;
    *:--minwidth) values='' ;;
    *:--fonttype) values='' ;;
    *:--fontsize) values='' ;;
    *:--fontwidth) values='' ;;
    *:--countname) values='' ;;
    *:--nametype) values='' ;;
    *:--bgcolors) values='' ;;
    *:--bgcolor) values='' ;;
    *:--total) values='' ;;
    *:--factor) values='' ;;
    *) return 1 ;;
    esac
}

# Sets command, the option whose value comes next, and where the operands begin.
_ncflame_scan() {
    local i word values
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $option ]]; then
            [[ $word == = ]] || option=
        elif [[ $word == -- ]]; then
            operands=$((i + 1)) commands=
            return
        elif [[ $word == -?* ]]; then
            _ncflame_values "$word" && option=$word
        elif [[ $program ]]; then
            operands=$i
            return
        else
            [[ " $commands " != *" $word "* ]] || command=$word
            commands=
            _ncflame_options
        fi
    done
}

# Adds the words that compgen finds with these arguments.
_ncflame_offer() {
    [[ $1 != -f ]] || compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

_ncflame() {
    local current=$2 command='' option='' operands=0 commands options values program=''
    COMPREPLY=()
    _ncflame_commands
    _ncflame_options
    _ncflame_scan
    if [[ $option ]]; then
        _ncflame_values "$option"
        if [[ $values == FILE ]]; then _ncflame_offer -f; else _ncflame_offer -W "$values"; fi
    elif [[ $program ]] && ((operands == COMP_CWORD)); then
        compopt -o filenames 2>/dev/null
        _ncflame_offer -c
    elif [[ $current == -* || $program ]] && ((operands == 0)); then
        _ncflame_offer -W "$options"
    else
        _ncflame_offer -W "$commands"
        _ncflame_offer -f
    fi
}

complete -F _ncflame ncflame

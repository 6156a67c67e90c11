#!/bin/bash
# Usage: replay.sh SIMNODE FOLDER COMMAND [ARGUMENT]...
#
# Runs a command on the node that `tallymark info --save=FOLDER` recorded. SIMNODE is the built
# tests/rigs/simnode, which supplies the nearest CPU; the recording supplies /sys and /proc/cpuinfo.
set -euo pipefail

if [[ ${1-} == --inside && -f /sys/simnode ]]; then # this /sys is the simulator's own
    rm -rf /sys/bus /sys/devices
    cp -a "$2/sys/." /sys
    for file in cpuinfo sys/kernel/{perf_event_paranoid,nmi_watchdog}; do
        [[ ! -f $2/proc/$file || ! -f /proc/$file ]] || mount --bind "$2/proc/$file" "/proc/$file"
    done
    exec "${@:3}"
fi

if (($# < 3)) || [[ ! -f $2/cpu ]]; then
    sed -n '2,5s/^# \?//p' "$0" >&2
    exit 2
fi
simnode=$1 folder=$(realpath "$2")
read -r vendor family model _ <"$folder/cpu"
chosen=future-$vendor
for name in $({ "$simnode" 2>&1 || true; } | sed -n 's/^Models://p'); do
    found=$("$simnode" "$name" sed -n 's/^\(cpu family\|model\)\s*: //p;/^model name/q' \
        /proc/cpuinfo 2>/dev/null) || continue
    if [[ $found == "$family"$'\n'"$model" ]]; then
        chosen=$name
        break
    fi
done
# Mounting takes the root of a user namespace, for those who are not the real one.
as_root=()
((EUID == 0)) || as_root=(unshare -r)
exec "${as_root[@]}" "$simnode" "$chosen" bash "$0" --inside "$folder" "${@:3}"

#!/bin/bash
# Under `tallymark run` a program keeps its input, output, status, signals and descriptors.
# shellcheck disable=SC2016
. "${top_srcdir:?}/tests/lib.sh"
family=$top_builddir/tests/run/family
run=(tallymark run -e page-faults -o profile.json)
sanitized && skip "the sanitizer's library cannot be preloaded into ordinary programs"

state_of() { awk '$1 == "State:" { print $2 }' "/proc/$1/status" 2>/dev/null; }

[[ $(echo in | "${run[@]}" cat -- - 2>table) == in ]] || fail "input or output changed"
expect_text table 'page-faults'
expect_json profile.json '.job.complete and .job.ranks == 1'
"${run[@]}" -o /dev/stdout true >piped.json
expect_json piped.json .job.complete
# A rank's number goes into the name of a file, but not of a pipe.
PMI_RANK=1 PMI_SIZE=2 "${run[@]}" -o /dev/fd/3 true 3>&1 >/dev/null | cat >piped.json
expect_text piped.json tallymark-profile
expect_status 43 "${run[@]}" -- sh -c 'exit 43'
expect_json profile.json '.job.complete | not'

for probe in 'grep -E ^(Sig(Blk|Ign)|Cpus_allowed): /proc/self/status' 'ls /proc/self/fd'; do
    # shellcheck disable=SC2086
    (trap '' HUP CHLD && $probe >direct && exec "${run[@]}" $probe >measured)
    cmp direct measured
done

# Only a parent can tell death by a signal from an exit status of 128 and more.
need perl
rm profile.json
perl -e 'system @ARGV; exit($? != 11)' "${run[@]}" sh -c 'ulimit -c 0; kill -SEGV $$' ||
    fail "the program's signal was not passed on"
expect_json profile.json '(.job.complete | not) and .total.events["page-faults"].value > 0'

# In a process group of its own.
start_listener() {
    rm -f pid
    set -m
    "${run[@]}" "$family" signals >pid &
    launcher=$!
    set +m
    await test -s pid
}
at_exit kill_jobs
start_listener
kill -RTMIN "$launcher"
kill -RTMIN -- "-$launcher"
kill -TSTP "$launcher"
await eval '[[ $(state_of $launcher)$(state_of "$(<pid)") == TT ]]'
kill -CONT "$launcher"
kill -RTMIN+1 "$launcher"
expect_status 2 wait -f "$launcher"

start_listener
kill -KILL "$launcher"
await eval '[[ $(state_of "$(<pid)") != [RS] ]]'

rm profile.json
touch not-executable
expect_status 127 "${run[@]}" no-such-program 2>error
expect_text error 'no-such-program.*No such file'
expect_status 126 "${run[@]}" ./not-executable
expect_status 2 "${run[@]}"
expect_status 2 tallymark run --no-such-option true
for output in no-such-folder/{profile.json,} not-executable/{profile.json,}; do
    expect_status 2 tallymark run -o "$output" touch ran 2>error
    expect_text error "${output%/*}"
done
TALLYMARK_ENABLE=0 expect_status 7 "${run[@]}" sh -c 'exit 7' 2>error
[[ ! -e profile.json && ! -e ran && ! -s error ]] || fail "something ran, or was measured"

mkdir -p 'moved here'/{tools,.libs}
cp "$(command -v tallymark)" 'moved here/tools'
cp -P "$top_builddir"/.libs/libtallymark*.so* 'moved here/.libs'
env -u LD_LIBRARY_PATH 'moved here/tools/tallymark' run -o moved.json cat /proc/self/maps >maps
expect_text maps 'moved here/.libs/libtallymark-run'
expect_no_text maps "$top_builddir"

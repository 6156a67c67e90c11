#!/bin/bash
# Many threads, one after another and all at once.
. "${top_srcdir:?}/tests/markers/lib.sh"

TALLYMARK_EVENTS=page-faults,task-clock scenario threads short_lived
holds 'row("brief") | .calls == 10000 and .flops.value == 10000'
read -r descriptors mappings <output
((descriptors <= 2 && mappings <= 40)) || fail "$descriptors more descriptors, $mappings more mappings"

scenario threads thousand
holds 'row("crowd") | .calls == 1000 and .flops.value == 4000'

ulimit -n 1024
events=page-faults,minor-faults,major-faults,task-clock,cpu-clock,context-switches,cpu-migrations
TALLYMARK_EVENTS=$events,alignment-faults scenario threads crowd
holds 'row("crowd") | .calls == 256 and .flops.value == 1024'
# Either every thread was counted, or the figure says that some were not.
holds 'row("crowd").events["page-faults"] | .value >= 1024 or has("marks") or has("reason")'

#!/bin/bash
. "${top_srcdir:?}/tests/markers/lib.sh"

scenario names awkward
holds '[.regions[].path[0]] == ["a b", "a,b", "a\"b", "a\nb", "a/b", "größe→", "a", "a ",
    "\u001b[31m", "x" * 4096, "x" * 2000 + "y" + "x" * 2095]'
holds 'all(.regions[]; .calls == 1 and .flops.value == 1)'
expect_no_text table $'\033'

scenario names alike
holds '[.regions[] | select(.calls > 0)] | length == 70 * 71 / 2 and all(.calls == 2)'

#!/bin/bash
# The web page, in headless Chromium.
# shellcheck source=tests/report/lib.sh
. "${top_srcdir:?}/tests/report/lib.sh"
need chromium
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND'
    --user-data-dir="$scratch/browser" --window-size='1280,1000')
export DBUS_SYSTEM_BUS_ADDRESS=disabled: DBUS_SESSION_BUS_ADDRESS=disabled:
((EUID)) || flags+=(--no-sandbox)

for kind in solver:0 names:0 large:5000; do
    name=${kind%:*}
    sample "$name" "$name.json" "${kind#*:}"
    tallymark report "$name.json" --peak "$peak" --format html >"$name.html"
    expect_no_text "$name.html" 'https?:|@import'
    { echo '<script>' && cat "$top_srcdir/tests/report/page.js" && echo '</script>'; } >>"$name.html"
    timeout 120 chromium "${flags[@]}" --dump-dom "file://$scratch/$name.html#$name" >dom 2>log || true
    [[ -s dom ]] || ! grep -qi sandbox log || skip "Chromium cannot start its sandbox here"
    grep -o 'VERDICT [^<]*' dom || fail "no verdict for $name: $(tail log)"
    expect_text dom 'VERDICT passed'
done

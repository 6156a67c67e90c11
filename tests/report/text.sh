#!/bin/bash
# Awkward names stay distinct, intact and harmless, as Python's and pandas's readers see them; and
# the program's locale changes nothing.
# shellcheck source=tests/report/lib.sh
. "${top_srcdir:?}/tests/report/lib.sh"
/usr/bin/python3 -c 'import pandas' || skip "pandas is not installed"
sample names n.json
sample solver s.json
tallymark report n.json -f json | cmp - n.json
tallymark report n.json -o n.csv
tallymark report n.json -o n.txt
tallymark report s.json --by thread -o threads.csv
tallymark report s.json --peak "$peak" -o s.csv
tallymark diff s.json n.json -f csv >diff.csv

/usr/bin/python3 - <<'PYTHON'
import json, re
import pandas

def original(name):
    return b"".join(bytes([ord(c) - 0xEF00]) if 0xEF80 <= ord(c) <= 0xEFFF else c.encode() for c in name)

def unescaped(text):
    def byte(match):
        code = match[1]
        return bytes([int(code[1:], 16)]) if len(code) == 3 else {b"n": b"\n", b"t": b"\t"}.get(code, code)
    return re.sub(rb"\\(x..|.)", byte, text.encode())

paths = [[original(name) for name in region["path"]] for region in json.load(open("n.json", encoding="utf-8"))["regions"]]
names = [path[-1] for path in paths]
assert len(set(names)) == 23 and paths[-1] == [b"d"] * 1000
assert {b"a\nb", b"a\\nb", b"\xff", b"\\xff", b"\xee\xbf\xbf", b"a\0b", b"x" * 65536, "été".encode()} <= set(names)

frame = pandas.read_csv("n.csv")
assert frame.path.is_unique and frame.region.notna().all() and frame.flops.isna().all()
assert [unescaped(re.sub("^'", "", name)) for name in frame.region[1:]] == names
assert not frame.path.str.match(r"[-=+@\s]").any()

table = open("n.txt", encoding="utf-8", newline="").read()
assert not re.search(r"[\x00-\x09\x0b-\x1f]", table)
assert all("\n  " + re.sub("^'", "", name) in table for name in frame.region[1:23])

frame = pandas.read_csv("s.csv").set_index("path")
stencil = frame.loc["step/stencil"]
assert (stencil.seconds_max, stencil.flops, stencil.flops_source) == (4, 160e9, "hardware")
assert (stencil.bound, stencil.bound_share, stencil["page-faults_marks"]) == ("memory", 0.8, "incomplete")
assert frame.flops.dtype == float and frame.calls.dtype == int and frame.complete.dtype == bool
assert pandas.read_csv("threads.csv").query("region == 'stencil'").flops.tolist() == [20e9] * 8
assert pandas.read_csv("diff.csv").status.value_counts().to_dict() == {"new": 1022, "vanished": 7, "both": 1}
PYTHON

localedef -i de_DE -f ISO-8859-1 "$PWD/de_DE" || skip "the locale sources are not installed"
[[ $(LOCPATH=$PWD LC_ALL=de_DE locale decimal_point) == , ]] || fail "the locale has no decimal comma"
env LOCPATH="$PWD" LC_ALL=de_DE "$top_builddir/tests/report/sample" solver german.json >german.log
cmp german.json s.json
cmp german.log s.json.log

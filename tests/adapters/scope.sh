#!/bin/bash
# The C++ scope guard.
. "${top_srcdir:?}/tests/lib.sh"
. "$top_srcdir/tests/adapters/build.sh"
need "${cxx[0]}"

for standard in c++11 c++23; do
    "${cxx[@]}" -std=$standard -pedantic -o scope "$here/scope.cpp" "${with_tallymark[@]}"
    TALLYMARK_OUTPUT=scope.json ./scope
    expect_json scope.json '[.regions[] | [(.path | join("/")), .calls]] | sort == [
        ["main", 1], ["main/buffer", 1], ["main/buffer/puffer", 1], ["main/constant", 1],
        ["main/returned", 2], ["main/returned/thrown", 1], ["main/temporary string", 1]]'
    expect_json scope.json '[.regions[].flags // [] | length] | add == 0'
done

"${cxx[@]}" -std=c++11 -DTALLYMARK_DISABLE -o without "$here/scope.cpp"
./without

printf '#include <tallymark.hpp>\nvoid f() { tallymark::region("gone"); }\n' >nameless.cpp
expect_status 1 "${cxx[@]}" -std=c++23 -c nameless.cpp 2>messages
expect_text messages 'give the guard a name'

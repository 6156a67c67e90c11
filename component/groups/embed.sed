# Turns a group file into the lines of a C string. Comments become blank, to keep line numbers.
s/^[[:space:]]*#.*//
s/[[:space:]][[:space:]]*#.*//
s/[\\"?]/\\&/g
s/.*/"&\\n"/

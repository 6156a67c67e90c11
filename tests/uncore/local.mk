EXTRA_DIST += tests/uncore/standin.sh

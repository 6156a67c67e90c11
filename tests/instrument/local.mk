EXTRA_DIST += tests/instrument/lib.sh tests/instrument/generate.py

if HAVE_ZYDIS
check_PROGRAMS += tests/instrument/oracle
tests_instrument_oracle_LDADD = libcomponent.la -lZydis
tests_instrument_oracle_LDFLAGS = -export-dynamic

slow_tests += tests/instrument/differential.sh
endif

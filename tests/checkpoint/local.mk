EXTRA_DIST += tests/checkpoint/serial_job.c
check_PROGRAMS += tests/checkpoint/schedule
quick_tests += tests/checkpoint/schedule tests/checkpoint/serial.sh
tests_checkpoint_schedule_SOURCES = tests/checkpoint/schedule.c markers/checkpoint/schedule.c
tests_checkpoint_schedule_CFLAGS = $(AM_CFLAGS)
tests_checkpoint_schedule_LDADD = libcomponent.la

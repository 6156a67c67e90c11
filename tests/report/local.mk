EXTRA_DIST += tests/report/jobs.h
check_PROGRAMS += tests/report/sample
tests_report_sample_LDADD = libreport.la

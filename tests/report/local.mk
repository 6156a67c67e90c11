report_tests = tests/report/merge tests/report/figures tests/report/hardship
check_PROGRAMS += $(report_tests) tests/report/sample
tests_report_merge_LDADD = libreport.la
tests_report_figures_LDADD = libreport.la
tests_report_hardship_LDADD = libreport.la
tests_report_hardship_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray
tests_report_sample_LDADD = libreport.la

quick_tests += $(report_tests) tests/report/report.sh tests/report/diff.sh
slow_tests += tests/report/text.sh tests/report/page.sh
benchmarks += tests/report/speed.sh
bench_needs += tests/report/sample
EXTRA_DIST += tests/report/jobs.h tests/report/lib.sh tests/report/page.js tests/report/peak.json \
	tests/report/version-1.json tests/fuzz/profile.h

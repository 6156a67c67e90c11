NAME=tallymark
include ../../Makefile_comp_tests.target

TESTS = tallymark_basic tallymark_options tallymark_overflow tallymark_threads

tallymark_tests: $(TESTS)

$(TESTS): %: %.c tallymark_test.h $(UTILOBJS) $(PAPILIB)
	$(CC) $(CFLAGS) $(OPTFLAGS) $(INCLUDE) -pthread -o $@ $< $(UTILOBJS) $(PAPILIB) $(LDFLAGS)

clean:
	rm -f $(TESTS) *.o

/* A sampling twin of a counter, which signals its thread each time that a period has passed. The
 * counter itself stays as it is, and so do its reads. */
#ifndef TMK_PAPI_OVERFLOW_H
#define TMK_PAPI_OVERFLOW_H

/* Returns a descriptor for tmk_descriptor_close, at rest; or a tallymark_status. The kernel keeps
 * what is left of a period across a stop, so each start needs a new one. */
int tmk_overflow_open(const char *event, unsigned domain, long long period, int signal);
void tmk_overflow_start(int descriptor);

#endif

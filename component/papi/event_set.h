/* A PAPI event set over a plan and a reader: the backend's entries that count. */
#ifndef TMK_PAPI_EVENT_SET_H
#define TMK_PAPI_EVENT_SET_H

#include "component/papi/tallymark/tallymark_backend.h"

int tmk_set_open(const int *codes, int count, const struct tallymark_options *options,
                 struct tallymark_set **opened);
void tmk_set_close(struct tallymark_set *set);
int tmk_set_start(struct tallymark_set *set);
int tmk_set_stop(struct tallymark_set *set);
int tmk_set_read(struct tallymark_set *set, long long **values);
int tmk_set_reset(struct tallymark_set *set);
int tmk_set_overflow(struct tallymark_set *set, int position, long long period, int signal);
int tmk_set_overflow_position(const struct tallymark_set *set, int descriptor);

#endif

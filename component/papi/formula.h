/* How PAPI derives a preset from native events. */
#ifndef TMK_PAPI_FORMULA_H
#define TMK_PAPI_FORMULA_H

#include <stddef.h>

enum { TMK_FORMULA_EVENTS = 32 };

/* The weight of each of the `count` events, from the `derived` and `postfix` texts of
 * PAPI_get_event_info. False if the preset is not a weighted sum of them, as a rate is not. */
bool tmk_papi_weights(const char *derived, const char *postfix, size_t count,
                      double weights[TMK_FORMULA_EVENTS]);

#endif

/* The postfix formulas of PAPI's presets, which a user's event file can define. */
#include "component/papi/formula.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *postfix = strndup((const char *)bytes, size);
    double weights[TMK_FORMULA_EVENTS];
    if (postfix && tmk_papi_weights("DERIVED_POSTFIX", postfix, 4, weights) &&
        !strchr(postfix, 'N'))
        abort();
    free(postfix);
    return 0;
}

/* Any name that a PAPI program passes is refused, or gets a code that leads back to it. */
#include "component/papi/catalog.c" // NOLINT(bugprone-suspicious-include)

#include "tests/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *name = strndup((const char *)bytes, size);
    CHECK(name);
    int code = tmk_papi_find_event(name);
    free(name);
    if (code < 0)
        return 0;
    struct tallymark_event event;
    struct tmk_papi_definition definition = {};
    if (tmk_papi_describe_event(code, &event) != TALLYMARK_OK || !event.unit ||
        !event.description || tmk_papi_find_event(event.name) != code ||
        (tmk_papi_define_event(code, &definition) == TALLYMARK_OK && definition.count == 0))
        abort();
    tmk_papi_next_qualifier(code);
    return 0;
}

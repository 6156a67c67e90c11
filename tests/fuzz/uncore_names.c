/* Any event name is taken with a well-formed request, refused with a reason, or left to others. */
#include "component/uncore/names.c" // NOLINT(bugprone-suspicious-include)

#include "tests/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_request(const struct tmk_box_request *request)
{
    if (request->counter > TMK_BOX_RAW || request->socket < TMK_BOX_ANY ||
        request->box < TMK_BOX_ANY || !memchr(request->pmu, 0, sizeof request->pmu) ||
        !memchr(request->terms, 0, sizeof request->terms))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *event = strndup((const char *)bytes, size), reason[TMK_REASON_SIZE] = "";
    struct tmk_counter counter = {};
    CHECK(event);
    enum tmk_claim claim = tmk_uncore_claim(event, &counter, reason);
    if (claim == TMK_CLAIM_TAKEN)
        check_request(counter.encoding);
    else if (counter.encoding || (claim == TMK_CLAIM_UNAVAILABLE && !reason[0]))
        abort();

    /* On a machine without boxes nothing is taken, so the parsed form is checked on its own too. */
    struct tmk_box_request request = {.socket = TMK_BOX_ANY, .box = TMK_BOX_ANY};
    cut_qualifiers(event, &request);
    parse_raw(event, &request, reason);
    check_request(&request);
    free(counter.encoding);
    free(event);
    return 0;
}

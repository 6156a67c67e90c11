/* A reply that the client accepts has whole texts, and a descriptor for each open tap. */
#include "component/daemon/protocol.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The first byte is the number of descriptors. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct tmk_daemon_reply reply;
    if (size-- == 0)
        return 0;
    memcpy(&reply, data + 1, size < sizeof reply ? size : sizeof reply);
    if (!tmk_daemon_check_reply(&reply, size, *data))
        return 0;
    size_t open = 0;
    for (uint32_t i = 0; i < reply.count; i++) {
        const struct tmk_daemon_tap *tap = &reply.taps[i];
        open += tap->state == TMK_TAP_OPEN;
        if (!memchr(tap->box, 0, sizeof tap->box) || !memchr(tap->trouble, 0, sizeof tap->trouble))
            abort();
    }
    if (open != *data || strlen(reply.reason) >= sizeof reply.reason ||
        strpbrk(reply.reason, "\033\n"))
        abort();
    return 0;
}

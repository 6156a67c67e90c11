/* Whatever a client sends, tallymarkd's parser yields a named counter or a reason. */
#include "component/daemon/protocol.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tmk_box_request request;
    char reason[TMK_REASON_SIZE] = "";
    memset(&request, 'x', sizeof request);
    if (!tmk_daemon_parse_request(data, size, &request, reason)) {
        if (!*reason)
            abort();
    } else if (size != 16 || request.counter >= TMK_BOX_RAW || *request.pmu || *request.terms ||
               request.socket < TMK_BOX_ANY || request.box < TMK_BOX_ANY) {
        abort();
    }
    return 0;
}

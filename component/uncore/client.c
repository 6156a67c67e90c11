/* A measured program opens and reads boxes by whichever way serves. */
#include "component/uncore/boxes.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum tmk_reach tmk_boxes_open(const struct tmk_box_request *request, struct tmk_taps *taps,
                              char reason[TMK_REASON_SIZE])
{
    enum tmk_reach reach = tmk_kernel_boxes_open(request, taps, reason);
    if (reach == TMK_REACH_ABSENT && tmk_pci_boxes_exist(request))
        reach = tmk_pci_boxes_open(request, taps, reason);
    if (reach != TMK_REACH_REFUSED || request->counter == TMK_BOX_RAW)
        return reach;
    char answer[TMK_REASON_SIZE];
    enum tmk_reach relayed = tmk_daemon_boxes_open(request, taps, answer);
    if (relayed == TMK_REACH_REFUSED || relayed == TMK_REACH_FAILED)
        tmk_refuse(reason, "%s", answer);
    else if (relayed == TMK_REACH_ABSENT && !strstr(reason, "tallymarkd"))
        snprintf(reason + strlen(reason), TMK_REASON_SIZE - strlen(reason),
                 ", or to run tallymarkd");
    return relayed == TMK_REACH_ABSENT ? reach : relayed;
}

bool tmk_tap_read(const struct tmk_tap *tap, struct tmk_tap_sample *sample)
{
    *sample = (struct tmk_tap_sample){};
    if (tap->kind == TMK_TAP_PCI)
        return tmk_pci_tap_read(tap, &sample->count);
    if (tap->kind == TMK_TAP_RELAYED)
        return tmk_daemon_tap_read(tap, &sample->count);
    return read(tap->fd, sample, sizeof *sample) == sizeof *sample;
}

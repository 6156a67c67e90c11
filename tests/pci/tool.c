/* Drives the PCI model from shell tests:
 *   build CPU | read SOCKET LINES | write SOCKET LINES | restored
 *   all-ones, unclocked, short or busy, then SOCKET CHANNEL | lockdown */
#include "tests/check.h"
#include "tests/pci/model.h"

static void damage(const char *fault, struct model_box *channel)
{
    CHECK(channel);
    if (!strcmp(fault, "all-ones"))
        channel->all_ones = true;
    else if (!strcmp(fault, "unclocked"))
        channel->unclocked = true;
    else if (!strcmp(fault, "short"))
        channel->size = 64;
    else if (!strcmp(fault, "busy"))
        channel->now.control[0] = channel->at_boot.control[0] = 0x400304;
    else
        FAIL("no such command: %s", fault);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    const char *command = argv[1];
    if (!strcmp(command, "build")) {
        int cpu = 0;
        while (strcmp(argv[2], model_cpu_names[cpu]) != 0)
            CHECK(++cpu < MODEL_CPUS);
        model_build(cpu);
    } else if (!strcmp(command, "restored")) {
        const char *changed = model_changed_box(true);
        if (changed)
            FAIL("%s is not as it was", changed);
    } else if (!strcmp(command, "lockdown")) {
        struct model_box *box;
        for (int i = 0; i < 2 * UNITS; i++)
            for (int n = 0; (box = model_find(i % 2, i / 2, n)); n++)
                box->locked_down = true;
    } else if (!strcmp(command, "read") || !strcmp(command, "write")) {
        CHECK(argc == 4);
        model_traffic(atoi(argv[2]), *command == 'r' ? LINE_READ : LINE_WRITTEN, atoll(argv[3]));
    } else {
        CHECK(argc == 4);
        damage(command, model_find(atoi(argv[2]), IMC, atoi(argv[3])));
    }
    return 0;
}

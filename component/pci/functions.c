#include "component/pci/functions.h"

#include "component/pci/packages.h"
#include "component/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEVICES "/sys/bus/pci/devices"
#define CPUS "/sys/devices/system/cpu"

enum { NODE_BITS = 3, NODE_MASK = 7, MAPPED_SOCKETS = 8 };

static bool identify(const struct tmk_pci_generation *generation, long id, unsigned position,
                     struct tmk_pci_function *function)
{
    for (const struct tmk_pci_kind *kind = generation->kinds;
         kind < generation->kinds + TMK_PCI_MAX_KINDS; kind++) {
        for (int box = 0; box < TMK_PCI_MAX_BOXES && kind->boxes[box].device_id; box++) {
            unsigned wanted = kind->boxes[box].position;
            if (kind->boxes[box].device_id == id && (!wanted || wanted == position)) {
                function->kind = kind;
                function->box = box;
                return true;
            }
        }
    }
    return id == generation->ubox_id;
}

static void consider(struct tmk_pci_node *node, const char *address)
{
    struct tmk_pci_function function = {.socket = -1};
    unsigned device, number;
    long id, vendor;
    if (strlen(address) >= sizeof function.address ||
        sscanf(address, "%x:%x:%x.%x", &function.domain, &function.bus, &device, &number) != 4 ||
        !tmk_read_number(&id, DEVICES "/%s/device", address))
        return;
    memcpy(function.address, address, strlen(address) + 1);
    for (size_t i = 0; i < tmk_pci_generation_count; i++) {
        const struct tmk_pci_generation *generation = &tmk_pci_generations[i];
        if ((!node->generation || node->generation == generation) &&
            identify(generation, id, device << 3 | number, &function) &&
            tmk_read_number(&vendor, DEVICES "/%s/vendor", address) && vendor == TMK_PCI_INTEL) {
            node->generation = generation;
            node->functions[node->count++] = function;
        }
    }
}

static int by_name(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

struct tmk_pci_node tmk_pci_scan(void)
{
    struct tmk_pci_node node = {};
    struct dirent **entries;
    int count = scandir(DEVICES, &entries, nullptr, by_name);
    if (count < 0)
        return node;
    node.functions = calloc((size_t)count + 1, sizeof *node.functions);
    for (int i = 0; i < count; i++) {
        if (node.functions)
            consider(&node, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return node;
}

/* The UBox knows its own node id, and holds a map from package to node id. Until
 * tmk_pci_locate renumbers it, `socket` is that package. */
static int ask_ubox(const struct tmk_pci_generation *generation, struct tmk_pci_function *ubox)
{
    uint32_t node, map;
    int fd = tmk_pci_open(ubox, O_RDONLY);
    if (fd < 0)
        return errno;
    int error = tmk_pci_read(fd, generation->node_register, &node);
    if (!error)
        error = tmk_pci_read(fd, generation->node_map_register, &map);
    close(fd);
    for (int package = 0; !error && package < MAPPED_SOCKETS && ubox->socket < 0; package++)
        if ((map >> package * NODE_BITS & NODE_MASK) == (node & NODE_MASK))
            ubox->socket = package;
    return error;
}

/* The package of the first CPU that the firmware calls local to the function, or -1. */
static int ask_firmware(const struct tmk_pci_function *function)
{
    char cpus[4096];
    long numa_node;
    if (!tmk_read_number(&numa_node, DEVICES "/%s/numa_node", function->address) || numa_node < 0 ||
        !tmk_read_text(cpus, sizeof cpus, DEVICES "/%s/local_cpulist", function->address) || !*cpus)
        return -1;
    return tmk_package_of_cpu(strtol(cpus, nullptr, 10));
}

/* As on Cascade Lake-AP, where the UBoxes number dies instead. */
static bool packages_have_several_dies(void)
{
    char die[4096], package[4096];
    return tmk_read_text(die, sizeof die, CPUS "/cpu0/topology/die_cpus") &&
           tmk_read_text(package, sizeof package, CPUS "/cpu0/topology/package_cpus") &&
           strcmp(die, package) != 0;
}

/* A box belongs to the nearest UBox of its domain, on the side where its generation puts that. */
static int socket_of_box(const struct tmk_pci_node *node, const struct tmk_pci_function *box)
{
    int socket = -1;
    unsigned nearest = UINT_MAX;
    for (size_t i = 0; i < node->count; i++) {
        const struct tmk_pci_function *ubox = &node->functions[i];
        int distance = ((int)ubox->bus - (int)box->bus) * (node->generation->ubox_leads ? -1 : 1);
        if (!ubox->kind && ubox->domain == box->domain && distance >= 0 &&
            (unsigned)distance < nearest) {
            nearest = (unsigned)distance;
            socket = ubox->socket;
        }
    }
    return socket;
}

int tmk_pci_locate(struct tmk_pci_node *node)
{
    struct tmk_pci_function *const end = node->functions + node->count, *function;
    bool map_holds = !packages_have_several_dies();
    unsigned taken = 0;
    for (function = node->functions; function < end; function++) {
        if (function->kind)
            continue;
        int error = ask_ubox(node->generation, function);
        if (error)
            return error;
        /* Beyond eight sockets the node ids repeat. */
        if (function->socket < 0 || (taken >> function->socket & 1))
            map_holds = false;
        else
            taken |= 1U << function->socket;
    }
    for (function = node->functions; function < end; function++)
        if (!function->kind)
            function->socket =
                tmk_socket_of_package(map_holds ? function->socket : ask_firmware(function));
    for (function = node->functions; function < end; function++)
        if (function->kind && (function->socket = socket_of_box(node, function)) < 0)
            return TMK_PCI_UNPLACED;
    return 0;
}

bool tmk_pci_has_driver(const struct tmk_pci_function *function)
{
    char path[PATH_MAX], target;
    snprintf(path, sizeof path, DEVICES "/%s/driver", function->address);
    return readlink(path, &target, 1) >= 0;
}

int tmk_pci_open(const struct tmk_pci_function *function, int access)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, DEVICES "/%s/config", function->address);
    return open(path, access | O_CLOEXEC);
}

static int read_words(int fd, unsigned offset, uint32_t *words, size_t count)
{
    ssize_t got = pread(fd, words, count * sizeof *words, offset);
    if (got != (ssize_t)(count * sizeof *words))
        return got < 0 ? errno : TMK_PCI_SHORT;
    return words[count - 1] == UINT32_MAX ? TMK_PCI_ALL_ONES : 0;
}

int tmk_pci_read(int fd, unsigned offset, uint32_t *value)
{
    return read_words(fd, offset, value, 1);
}

int tmk_pci_write(int fd, unsigned offset, uint32_t value)
{
    ssize_t written = pwrite(fd, &value, sizeof value, offset);
    if (written < 0)
        return errno == EPERM ? TMK_PCI_LOCKDOWN : errno;
    return written == sizeof value ? 0 : TMK_PCI_SHORT;
}

int tmk_pci_read_counter(int fd, unsigned offset, unsigned width, uint64_t *count)
{
    uint32_t high_before, halves[2];
    int error = tmk_pci_read(fd, offset + 4, &high_before);
    if (!error)
        error = read_words(fd, offset, halves, 2);
    /* The halves are two bus accesses. A carry near them leaves it open which high half the low
     * one belongs to; but at some moment of this call the low half was zero, so report that. */
    if (!error)
        *count = ((uint64_t)halves[1] << 32 | (halves[1] == high_before ? halves[0] : 0)) &
                 (((uint64_t)1 << width) - 1);
    return error;
}

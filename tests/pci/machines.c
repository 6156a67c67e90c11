/* Which functions each Xeon has, and where. Positions and offsets are from Intel's PCM (types.h)
 * and uncore manuals, ids from the PCI ID database, and the rest from Linux. */
#include "tests/pci/model.h"

#include "tests/check.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

const char *const model_cpu_names[] = {"sandy",     "ivy",     "haswell",
                                       "broadwell", "skylake", "icelake"};
const char *const model_unit_names[] = {"other", "ubox",   "imc",   "ha",     "m2m",  "qpi",
                                        "upi",   "r2pcie", "r3qpi", "m2pcie", "m3upi"};

/* UNIT, then BUS:DEVICE.FUNCTION=ID for each of them, where BUS counts the socket's buses. */
static const char *const functions[MODEL_CPUS] = {
    "ubox 0:0b.0=3ce0 imc 0:10.0=3cb0 0:10.1=3cb1 0:10.4=3cb4 0:10.5=3cb5 ha 0:0e.1=3c46 "
    "qpi 0:08.2=3c41 0:09.2=3c42 r2pcie 0:13.1=3c43 r3qpi 0:13.5=3c44 0:13.6=3c45 "
    "other 0:10.2=3cb2",

    "ubox 0:0b.0=0e1e imc 0:10.4=0eb4 0:10.5=0eb5 0:10.0=0eb0 0:10.1=0eb1 0:1e.4=0ef4 0:1e.5=0ef5 "
    "0:1e.0=0ef0 0:1e.1=0ef1 ha 0:0e.1=0e30 0:1c.1=0e38 qpi 0:08.2=0e32 0:09.2=0e33 0:18.2=0e3a "
    "r2pcie 0:13.1=0e34 r3qpi 0:13.5=0e36 0:13.6=0e37 0:12.5=0e3e other 0:10.2=0eb2",

    "ubox 0:10.5=2f1e imc 0:14.0=2fb0 0:14.1=2fb1 0:15.0=2fb4 0:15.1=2fb5 0:17.0=2fd0 0:17.1=2fd1 "
    "0:18.0=2fd4 0:18.1=2fd5 ha 0:12.1=2f30 0:12.5=2f38 qpi 0:08.2=2f32 0:09.2=2f33 0:0a.2=2f3a "
    "r2pcie 0:10.1=2f34 r3qpi 0:0b.1=2f36 0:0b.2=2f37 0:0b.5=2f3e other 0:14.2=2fb2",

    "ubox 0:10.5=6f1e imc 0:14.0=6fb4 0:14.1=6fb5 0:15.0=6fb0 0:15.1=6fb1 0:17.0=6fd4 0:17.1=6fd5 "
    "0:18.0=6fd0 0:18.1=6fd1 ha 0:12.1=6f30 0:12.5=6f38 qpi 0:08.2=6f32 0:09.2=6f33 0:0a.2=6f3a "
    "r2pcie 0:10.1=6f34 r3qpi 0:0b.1=6f36 0:0b.2=6f37 0:0b.5=6f3e other 0:14.2=6fb2",

    "ubox 0:08.0=2014 imc 1:0a.2=2042 1:0a.6=2046 1:0b.2=204a 1:0c.2=2042 1:0c.6=2046 1:0d.2=204a "
    "m2m 1:08.0=2066 1:09.0=2066 upi 2:0e.0=2058 2:0f.0=2058 2:10.0=2058 "
    "m3upi 2:12.1=204d 2:12.2=204e 2:12.5=204d "
    "m2pcie 2:15.1=2088 2:16.1=2088 2:17.1=2088 2:15.5=2088 other 2:12.0=204c 2:12.4=204d",

    "ubox 1:00.0=3450 m2m 1:0c.0=344a 1:0d.0=344a 1:0e.0=344a 1:0f.0=344a "
    "upi 0:02.1=3441 0:03.1=3441 0:04.1=3441 m3upi 0:05.1=3446 0:06.1=3446 0:07.1=3446 "
    "other 1:00.1=3451",
};

/* Firmware may number sockets against the order of their buses; here it does. */
static unsigned bus_number(enum model_cpu cpu, int socket, unsigned bus)
{
    static const unsigned skylake[] = {0x00, 0x3a, 0x5d};
    return (socket ? 0 : 0x80) + (cpu == SKYLAKE   ? skylake[bus]
                                  : cpu == ICELAKE ? 0x7e + bus
                                                   : 0x7f);
}

static void lay_out(struct model_box *box, unsigned box_control, unsigned control, unsigned step,
                    unsigned counter)
{
    box->box_control_at = box_control;
    box->control_at = control;
    box->control_step = step;
    box->counter_at = counter;
}

static void describe(struct model_box *box)
{
    enum model_cpu cpu = box->cpu;
    enum model_unit unit = box->unit;
    box->size = 4096;
    box->bits = (unit == R2PCIE && cpu <= IVY) || (unit == R3QPI && cpu <= HASWELL) ? 44 : 48;
    if (unit == UBOX) {
        box->node_at = cpu >= SKYLAKE ? 0xc0 : 0x40;
        box->node_map_at = cpu >= SKYLAKE ? 0xd4 : 0x54;
        box->node = 0x1200 | (box->socket ? 2 : 5); /* only the low three bits are the node */
        box->node_map = 5 | 2 << 3;
    }
    if (unit == UBOX || unit == BYSTANDER)
        return;
    box->counters = unit == R3QPI || (unit == M3UPI && cpu == SKYLAKE) ? 3 : 4;
    lay_out(box, 0xf4, 0xd8, 4, 0xa0);
    if (unit == M2M && cpu == SKYLAKE)
        lay_out(box, 0x258, 0x228, 8, 0x200);
    if (unit == UPI && cpu == SKYLAKE)
        lay_out(box, 0x378, 0x350, 8, 0x318);
    if (unit == M2M && cpu == ICELAKE)
        lay_out(box, 0x438, 0x468, 8, 0x440);
    if (unit == UPI && cpu == ICELAKE)
        lay_out(box, 0x318, 0x350, 8, 0x320);
    if (unit == M3UPI && cpu == ICELAKE)
        lay_out(box, 0xa0, 0xd8, 4, 0xa8);
    /* An earlier tool has left stopped counters behind, each soon to wrap. */
    for (unsigned n = 0; n < box->counters; n++) {
        box->now.control[n] = 0x0105 + n;
        box->now.count[n] = ((uint64_t)1 << box->bits) - 5000 - n;
    }
    box->at_boot = box->now;
}

static void put(const char *address, const char *name, const void *bytes, size_t size)
{
    char path[128];
    snprintf(path, sizeof path, MODEL_FOLDER "/%s", address);
    mkdir(path, 0755);
    snprintf(path, sizeof path, MODEL_FOLDER "/%s/%s", address, name);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0644);
    CHECK(fd >= 0 && write(fd, bytes, size) == (ssize_t)size && close(fd) == 0);
}

static void add(struct model_box box, const char *vendor, const char *id)
{
    char text[16];
    describe(&box);
    put(box.address, "config", &box, sizeof box);
    put(box.address, "vendor", text, snprintf(text, sizeof text, "0x%s\n", vendor));
    put(box.address, "device", text, snprintf(text, sizeof text, "0x%s\n", id));
    put(box.address, "numa_node", "-1\n", 3);
}

static int remove_inside(const char *path, const struct stat *, int, struct FTW *place)
{
    return place->level ? remove(path) : 0;
}

static struct model_box *mapped[128];
static size_t mapped_count;

void model_build(enum model_cpu cpu)
{
    struct statfs folder;
    CHECK(statfs(MODEL_FOLDER, &folder) == 0 && folder.f_type == TMPFS_MAGIC);
    CHECK(nftw(MODEL_FOLDER, remove_inside, 4, FTW_DEPTH | FTW_PHYS) == 0);
    while (mapped_count)
        munmap(mapped[--mapped_count], sizeof **mapped);
    for (int socket = 0; socket < 2; socket++) {
        struct model_box box = {.magic = MODEL_MAGIC, .cpu = cpu, .socket = socket};
        char *text = strdup(functions[cpu]), *rest = text, *word;
        while ((word = strsep(&rest, " "))) {
            for (int unit = 0; unit < UNITS; unit++)
                if (!strcmp(word, model_unit_names[unit]))
                    box.unit = unit;
            if (word[1] != ':')
                continue;
            snprintf(box.address, sizeof box.address, "0000:%02x:%.4s",
                     bus_number(cpu, socket, word[0] - '0') & 0xff, word + 2);
            add(box, "8086", word + 7);
        }
        free(text);
    }
    add((struct model_box){.magic = MODEL_MAGIC, .address = "0000:01:00.0"}, "1af4", "2fb0");
}

static void map_all(void)
{
    glob_t found;
    if (mapped_count)
        return;
    CHECK(glob(MODEL_FOLDER "/*/config", 0, nullptr, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int fd = open(found.gl_pathv[i], O_RDWR);
        struct model_box *box =
            mmap(nullptr, sizeof *box, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        CHECK(box != MAP_FAILED && box->magic == MODEL_MAGIC && close(fd) == 0);
        mapped[mapped_count++] = box;
    }
    globfree(&found);
}

struct model_box *model_find(int socket, enum model_unit unit, int n)
{
    map_all();
    for (size_t i = 0; i < mapped_count; i++)
        if (mapped[i]->socket == socket && mapped[i]->unit == unit && n-- == 0)
            return mapped[i];
    return nullptr;
}

void model_traffic(int socket, enum model_signal signal, uint64_t lines)
{
    for (int unit = IMC; unit < UNITS; unit++) {
        struct model_box *box, *working[8];
        uint64_t count = 0;
        for (int n = 0; (box = model_find(socket, unit, n)); n++)
            if (!box->all_ones && !box->deaf && !box->unclocked)
                working[count++] = box;
        for (uint64_t n = 0; n < count; n++)
            model_pulse(working[n], signal, (lines + n) / count);
    }
}

const char *model_changed_box(bool counts_too)
{
    map_all();
    for (size_t i = 0; i < mapped_count; i++) {
        const struct model_registers *now = &mapped[i]->now, *before = &mapped[i]->at_boot;
        if (now->box_control != before->box_control ||
            memcmp(now->control, before->control, sizeof now->control) != 0 ||
            (counts_too && memcmp(now->count, before->count, sizeof now->count) != 0))
            return mapped[i]->address;
    }
    return nullptr;
}

/* Ids, offsets, widths and constraints agree with Linux 6.12
 * (arch/x86/events/intel/uncore_snbep.c); boxes are in its order. The box control value is "freeze
 * enable" on Sandy Bridge; from Ivy Bridge on, Intel's uncore manual and PCM want bits 16 and 17
 * set. */
#include "component/pci/table.h"

static const struct tmk_pci_registers common = {0xf4, 0xd8, 4, 0xa0},
                                      skylake_m2m = {0x258, 0x228, 8, 0x200},
                                      skylake_upi = {0x378, 0x350, 8, 0x318},
                                      icelake_m2m = {0x438, 0x468, 8, 0x440},
                                      icelake_upi = {0x318, 0x350, 8, 0x320},
                                      icelake_m3upi = {0xa0, 0xd8, 4, 0xa8};

/* Where generations differ, these hold the strictest rule. */
static const struct tmk_pci_constraint
    r2pcie[] = {{0x12, 0x13, 1}, {0x23, 0x25, 1}, {0x27, 0x27, 1},
                {0x2a, 0x2a, 1}, {0x10, 0x35, 2}, {0}},
    r3qpi[] = {{0x13, 0x13, 1}, {0x01, 0x01, 2}, {0x10, 0x39, 2}, {0}},
    m3upi[] = {{0x1c, 0x1f, 1}, {0x40, 0x40, 3}, {0x4e, 0x52, 3}, {0}},
    m2pcie[] = {{0x23, 0x23, 2}, {0}};

constexpr uint64_t NO_INVERT = 0xff04ffffULL; /* event, umask, edge and threshold */
constexpr uint64_t PLAIN = NO_INVERT | 1 << 23;
constexpr uint64_t EVENT_EXTENSION = 1 << 21;
#define UMASK_EXTENSION(bits) ((uint64_t)(bits) << 32)
#define FIXED TMK_PCI_FIXED_CLOCK

/* clang-format off */
#define AT(id, device, function) {id, (device) << 3 | (function)}
#define ID(id) {id, 0}

/* Broadwell kept Haswell's boxes, with another first byte in the ids and a wider R3QPI. */
#define HASWELL_KINDS(base, r3qpi_width) {                                                         \
    {"imc", &common, 4, 48, PLAIN, FIXED, nullptr,                                                    \
     {ID(base | 0xb0), ID(base | 0xb1), ID(base | 0xb4), ID(base | 0xb5),                          \
      ID(base | 0xd0), ID(base | 0xd1), ID(base | 0xd4), ID(base | 0xd5)}},                        \
    {"ha", &common, 4, 48, PLAIN, 0x00, nullptr, {ID(base | 0x30), ID(base | 0x38)}},                 \
    {"qpi", &common, 4, 48, PLAIN | EVENT_EXTENSION, 0x14, nullptr,                                   \
     {ID(base | 0x32), ID(base | 0x33), ID(base | 0x3a)}},                                         \
    {"r2pcie", &common, 4, 48, PLAIN, 0x01, r2pcie, {ID(base | 0x34)}},                            \
    {"r3qpi", &common, 3, r3qpi_width, PLAIN, 0x01, r3qpi,                                         \
     {ID(base | 0x36), ID(base | 0x37), ID(base | 0x3e)}}}

const struct tmk_pci_generation tmk_pci_generations[] = {
    {"Sandy Bridge-EP", 0x3ce0, 0x40, 0x54, false, 0x10000, {
        {"imc", &common, 4, 48, PLAIN, FIXED, nullptr,
         {ID(0x3cb0), ID(0x3cb1), ID(0x3cb4), ID(0x3cb5)}},
        {"ha", &common, 4, 48, PLAIN, 0x00, nullptr, {ID(0x3c46)}},
        {"qpi", &common, 4, 48, PLAIN | EVENT_EXTENSION, 0x14, nullptr, {ID(0x3c41), ID(0x3c42)}},
        {"r2pcie", &common, 4, 44, PLAIN, 0x01, r2pcie, {ID(0x3c43)}},
        {"r3qpi", &common, 3, 44, PLAIN, 0x01, r3qpi, {ID(0x3c44), ID(0x3c45)}}}},
    {"Ivy Bridge-EP", 0x0e1e, 0x40, 0x54, false, 0x30000, {
        {"imc", &common, 4, 48, NO_INVERT, FIXED, nullptr,
         {ID(0x0eb4), ID(0x0eb5), ID(0x0eb0), ID(0x0eb1),
          ID(0x0ef4), ID(0x0ef5), ID(0x0ef0), ID(0x0ef1)}},
        {"ha", &common, 4, 48, NO_INVERT, 0x00, nullptr, {ID(0x0e30), ID(0x0e38)}},
        {"qpi", &common, 4, 48, NO_INVERT | EVENT_EXTENSION, 0x14, nullptr,
         {ID(0x0e32), ID(0x0e33), ID(0x0e3a)}},
        {"r2pcie", &common, 4, 44, NO_INVERT, 0x01, r2pcie, {ID(0x0e34)}},
        {"r3qpi", &common, 3, 44, NO_INVERT, 0x01, r3qpi, {ID(0x0e36), ID(0x0e37), ID(0x0e3e)}}}},
    {"Haswell-EP", 0x2f1e, 0x40, 0x54, false, 0x30000, HASWELL_KINDS(0x2f00, 44)},
    {"Broadwell-EP", 0x6f1e, 0x40, 0x54, false, 0x30000, HASWELL_KINDS(0x6f00, 48)},
    {"Skylake-SP or Cascade Lake", 0x2014, 0xc0, 0xd4, true, 0x30000, {
        {"imc", &common, 4, 48, PLAIN, FIXED, nullptr,
         {AT(0x2042, 10, 2), AT(0x2046, 10, 6), AT(0x204a, 11, 2),
          AT(0x2042, 12, 2), AT(0x2046, 12, 6), AT(0x204a, 13, 2)}},
        {"m2m", &skylake_m2m, 4, 48, PLAIN, 0x00, nullptr, {AT(0x2066, 8, 0), AT(0x2066, 9, 0)}},
        {"upi", &skylake_upi, 4, 48, PLAIN | UMASK_EXTENSION(0xffefff), 0x01, nullptr,
         {AT(0x2058, 14, 0), AT(0x2058, 15, 0), AT(0x2058, 16, 0)}},
        {"m2pcie", &common, 4, 48, PLAIN, 0x01, m2pcie,
         {AT(0x2088, 21, 1), AT(0x2088, 22, 1), AT(0x2088, 23, 1), AT(0x2088, 21, 5)}},
        {"m3upi", &common, 3, 48, PLAIN, 0x01, m3upi,
         {AT(0x204d, 18, 1), AT(0x204e, 18, 2), AT(0x204d, 18, 5)}}}},
    {"Ice Lake-SP", 0x3450, 0xc0, 0xd4, false, 0x30000, {
        {"m2m", &icelake_m2m, 4, 48, PLAIN | UMASK_EXTENSION(0xff), 0x00, nullptr,
         {AT(0x344a, 12, 0), AT(0x344a, 13, 0), AT(0x344a, 14, 0), AT(0x344a, 15, 0)}},
        {"upi", &icelake_upi, 4, 48, PLAIN | UMASK_EXTENSION(0xffffff), 0x01, nullptr,
         {AT(0x3441, 2, 1), AT(0x3441, 3, 1), AT(0x3441, 4, 1)}},
        {"m3upi", &icelake_m3upi, 4, 48, PLAIN, 0x01, m3upi,
         {AT(0x3446, 5, 1), AT(0x3446, 6, 1), AT(0x3446, 7, 1)}}}},
};
/* clang-format on */

const size_t tmk_pci_generation_count = sizeof tmk_pci_generations / sizeof *tmk_pci_generations;

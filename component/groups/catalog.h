/* Group files: the metrics and groups that apply to this CPU. One directive a line:
 *
 *   cpu intel 6 0x55 0x6a-0x6c    what follows is for these CPUs (vendor, family, models), up
 *   cpu any                       to the next run of cpu lines; a file starts as `cpu any`
 *   document TEXT                 where the encodings that follow come from
 *   group NAME MEMBER...          adds to a group. A member is METRIC (every origin) or
 *                                 METRIC:ORIGIN; with a leading ? only if counters are free
 *   about NAME TEXT               describes a group
 *   alias NAME METRIC-OR-EVENT    another name for it
 *   metric NAME ORIGIN            starts a definition; the lines below belong to it
 *     unit TEXT
 *     description TEXT
 *     term WEIGHT EVENT           a weight of 2*vl is 2 for each 128 bits of the SVE vector
 *     ratio METRIC METRIC [FACTOR]
 *     doubt WORD...               estimate, lower-bound, upper-bound, shared
 *     needs EVENT                 the definition holds only where this event can be counted
 *     repeat socket               with several sockets, also NAME@N from each EVENT:socket=N
 *     unavailable REASON
 *
 * Definitions of one name and origin are alternatives: the user's come first, then those for this
 * CPU, then those for any. The first that can be counted wins. */
#ifndef TMK_GROUPS_CATALOG_H
#define TMK_GROUPS_CATALOG_H

#include "component/machine.h"
#include "component/plan.h"
#include "component/pool.h"
#include "component/text.h"

enum { TMK_MAX_TERMS = 64 };

struct tmk_written_term {
    struct tmk_written_term *next;
    double weight;
    const char *event;
};

struct tmk_definition {
    struct tmk_definition *next;
    struct tmk_metric metric; /* without terms; `reason` is that of `unavailable` */
    struct tmk_written_term *terms;
    const char *needs, *document;
    bool per_socket;
    int rank; /* lower is preferred */
};

enum tmk_entry_kind { TMK_ENTRY_MEMBER, TMK_ENTRY_ABOUT, TMK_ENTRY_ALIAS };

/* One fact about a group or an alias. */
struct tmk_entry {
    struct tmk_entry *next;
    enum tmk_entry_kind kind;
    const char *name, *text;
    const char *origin; /* of a member; null for all */
    bool optional;
};

/* Starts zeroed. Everything in it belongs to the pool. */
struct tmk_catalog {
    struct tmk_pool pool;
    struct tmk_definition *definitions; /* by rank, then as written */
    struct tmk_entry *entries;          /* as written */
};

/* Adds one file's text. A file with an error adds nothing; the error names the line. */
bool tmk_catalog_parse(struct tmk_catalog *catalog, const char *file, const char *text, size_t size,
                       const struct tmk_cpu *cpu, bool from_user, char error[TMK_REASON_SIZE]);

/* Adds the built-in files, then those of TALLYMARK_GROUPS and of the user's folder. */
void tmk_catalog_load(struct tmk_catalog *catalog, tmk_notice_fn *notice, void *context);

/* The first entry of that kind and name, in any letter case; or null. */
const struct tmk_entry *tmk_catalog_entry(const struct tmk_catalog *catalog,
                                          enum tmk_entry_kind kind, const char *name);

/* Made from `group_files` at build time; ends with a null name. */
extern const struct tmk_built_in_file {
    const char *name, *text;
} tmk_built_in_files[];

#endif

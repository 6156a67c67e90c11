/* The one interface between the component, which is compiled into PAPI, and the backend library,
 * which it loads at run time. A later backend may add entries at the end of the table; any other
 * change needs a new version. */
#ifndef TALLYMARK_BACKEND_H
#define TALLYMARK_BACKEND_H

#include <stddef.h>

#define TALLYMARK_BACKEND_LIBRARY "libtallymark-backend.so.1"
#define TALLYMARK_BACKEND_SYMBOL "tallymark_backend"
enum { TALLYMARK_BACKEND_VERSION = 1, TALLYMARK_SET_CAPACITY = 64, TALLYMARK_VACANT = -1 };

/* Every `int` result is one of these when it is negative. The numbers are PAPI's own. */
enum tallymark_status {
    TALLYMARK_OK = 0,
    TALLYMARK_NO_MEMORY = -2,
    TALLYMARK_LOST = -5, /* the events did not count throughout */
    TALLYMARK_NO_EVENT = -7,
    TALLYMARK_CONFLICT = -8, /* they do not fit on the counters at once */
    TALLYMARK_REFUSED = -15, /* the event exists, but cannot be opened */
    TALLYMARK_NOT_SAMPLED = -18
};

/* The strings last as long as the process. */
struct tallymark_event {
    const char *name, *unit, *description;
};

enum tallymark_subject { TALLYMARK_THIS_THREAD, TALLYMARK_TASK, TALLYMARK_CPU, TALLYMARK_ALL_CPUS };

struct tallymark_options {
    enum tallymark_subject subject;
    int id; /* of the task or CPU */
    int user, kernel, multiplex;
    void (*explain)(const char *reason); /* optional; told why a read failed */
};

struct tallymark_set;

struct tallymark_backend {
    int version;
    size_t size;

    /* The events of this machine have the codes from 0 up to the count. Other spellings, and names
     * with qualifiers, get a higher code when they are first found. */
    int (*count_events)(void);
    int (*find_event)(const char *name);
    int (*describe_event)(int code, struct tallymark_event *event);
    /* An event with its first qualifier; from there, with the next. */
    int (*next_qualifier)(int code);

    /* `codes` holds one event, or TALLYMARK_VACANT, for each position in the values. */
    int (*open)(const int *codes, int count, const struct tallymark_options *options,
                struct tallymark_set **set);
    void (*close)(struct tallymark_set *set);
    int (*start)(struct tallymark_set *set);
    int (*stop)(struct tallymark_set *set);
    /* Points at the counts since the start. */
    int (*read)(struct tallymark_set *set, long long **values);
    int (*reset)(struct tallymark_set *set);

    /* While the set runs, the calling thread gets `signal` each time that the event at `position`
     * has advanced by `period`; 0 ends that. A signal's si_fd tells the position. */
    int (*set_overflow)(struct tallymark_set *set, int position, long long period, int signal);
    int (*overflow_position)(const struct tallymark_set *set, int descriptor);

    /* Why the calling thread's last call failed, with the remedy. */
    const char *(*last_reason)(void);
};

#endif

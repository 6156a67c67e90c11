/* tallymark: time, FLOP/s and memory bandwidth for each marked region of a program.
 *
 * There is no init call. Functions return 0 (or a handle) on success and a negative
 * tallymark_error otherwise; none exits, and all keep errno. Any thread may call them.
 * -DTALLYMARK_DISABLE compiles them out, and the program then needs no library. */
#ifndef TALLYMARK_H
#define TALLYMARK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum tallymark_error {
    TALLYMARK_ERROR_ARGUMENT = -1, /* a null, empty or overlong name, a bad handle or amount */
    TALLYMARK_ERROR_NOT_OPEN = -2, /* an end with no begin on this thread */
    TALLYMARK_ERROR_LIMIT = -3,    /* too many regions, or no memory for another */
    TALLYMARK_ERROR_BUSY = -4, /* in a signal handler that interrupted tallymark; or another thread
                                  has a process-wide region open */
    TALLYMARK_ERROR_UNKNOWN = -5, /* no such region or metric */
    TALLYMARK_ERROR_NOT_MEASURED = -6,
    TALLYMARK_ERROR_WRITE = -7 /* the profile could not be written */
};

/* A region's totals so far, over every path that ends in its name. */
struct tallymark_totals {
    int64_t calls;
    double seconds;
    double flops, bytes; /* NaN when neither measured nor declared */
};

#ifndef TALLYMARK_DISABLE

#if defined(__GNUC__) && !defined(__clang__)
#define TALLYMARK_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define TALLYMARK_API __attribute__((visibility("default")))
#else
#define TALLYMARK_API
#endif

TALLYMARK_API int tallymark_begin(const char *name);
TALLYMARK_API int tallymark_end(const char *name);

/* The same for a name that has a length instead of a terminator. */
TALLYMARK_API int tallymark_begin_n(const char *name, size_t length);
TALLYMARK_API int tallymark_end_n(const char *name, size_t length);

/* Declares work done in the innermost open region. */
TALLYMARK_API int tallymark_add_work(double flops, double bytes);

/* A positive handle that stands for the name on every thread, for the hottest loops. */
TALLYMARK_API int tallymark_handle(const char *name);
TALLYMARK_API int tallymark_begin_handle(int handle);
TALLYMARK_API int tallymark_end_handle(int handle);

/* A region that counts every thread of the process, for thread pools that are not OpenMP. */
TALLYMARK_API int tallymark_begin_process(const char *name);
TALLYMARK_API int tallymark_end_process(const char *name);

/* Totals for the whole process, or for the calling thread alone. These take a snapshot of all
 * regions, so keep them out of hot loops. */
TALLYMARK_API int tallymark_read(const char *name, struct tallymark_totals *totals);
TALLYMARK_API int tallymark_read_thread(const char *name, struct tallymark_totals *totals);

/* One metric or event of a region, for the whole process, named as in the profile: "cycles",
 * "page-faults". */
TALLYMARK_API int tallymark_read_metric(const char *name, const char *metric, double *value);

/* Prints this process's table so far, and saves its profile unless `path` is NULL. */
TALLYMARK_API int tallymark_report(const char *path);

/* Charges sampled data addresses in this range to the name; an empty name forgets the range. */
TALLYMARK_API int tallymark_name_array(const char *name, const void *address, size_t bytes);
TALLYMARK_API int tallymark_name_array_n(const char *name, size_t length, const void *address,
                                         size_t bytes);

TALLYMARK_API const char *tallymark_strerror(int error);

#ifdef __GNUC__
/* Private. Markers test it in line, so that with measuring off they call nothing. */
extern __attribute__((visibility("default"))) unsigned char tallymark_is_off_;
#define TALLYMARK_IS_OFF_() __atomic_load_n(&tallymark_is_off_, __ATOMIC_RELAXED)
#endif

#if defined(__GNUC__) && defined(__OPTIMIZE__)
/* These also let the compiler measure a literal's length. Clang needs that in a variable. */
#define TALLYMARK_INLINE_ static __inline__ __attribute__((always_inline, unused)) int
#define TALLYMARK_MARKERS_(verb)                                                                   \
    TALLYMARK_INLINE_ tallymark_##verb##_inline(const char *name)                                  \
    {                                                                                              \
        size_t length = __builtin_constant_p(!name) && name ? __builtin_strlen(name) : 0;          \
        if (TALLYMARK_IS_OFF_())                                                                   \
            return 0;                                                                              \
        if (__builtin_constant_p(length) && length)                                                \
            return tallymark_##verb##_n(name, length);                                             \
        return tallymark_##verb(name);                                                             \
    }                                                                                              \
    TALLYMARK_INLINE_ tallymark_##verb##_n_inline(const char *name, size_t length)                 \
    {                                                                                              \
        return TALLYMARK_IS_OFF_() ? 0 : tallymark_##verb##_n(name, length);                       \
    }                                                                                              \
    TALLYMARK_INLINE_ tallymark_##verb##_handle_inline(int handle)                                 \
    {                                                                                              \
        return TALLYMARK_IS_OFF_() ? 0 : tallymark_##verb##_handle(handle);                        \
    }
TALLYMARK_MARKERS_(begin)
TALLYMARK_MARKERS_(end)
#define tallymark_begin(...) tallymark_begin_inline(__VA_ARGS__)
#define tallymark_end(...) tallymark_end_inline(__VA_ARGS__)
#define tallymark_begin_n(...) tallymark_begin_n_inline(__VA_ARGS__)
#define tallymark_end_n(...) tallymark_end_n_inline(__VA_ARGS__)
#define tallymark_begin_handle(...) tallymark_begin_handle_inline(__VA_ARGS__)
#define tallymark_end_handle(...) tallymark_end_handle_inline(__VA_ARGS__)
#endif

#else

static inline int tallymark_off_(int result) { return result; }
#define TALLYMARK_OFF_(a, b, result) tallymark_off_(0 * (int)(sizeof(a) + sizeof(b)) + (result))
#define tallymark_begin(...) TALLYMARK_OFF_((__VA_ARGS__), 0, 0)
#define tallymark_end(...) TALLYMARK_OFF_((__VA_ARGS__), 0, 0)
#define tallymark_begin_n(name, length) TALLYMARK_OFF_(name, length, 0)
#define tallymark_end_n(name, length) TALLYMARK_OFF_(name, length, 0)
#define tallymark_add_work(flops, bytes) TALLYMARK_OFF_(flops, bytes, 0)
#define tallymark_handle(name) TALLYMARK_OFF_(name, 0, 1)
#define tallymark_begin_handle(handle) TALLYMARK_OFF_(handle, 0, 0)
#define tallymark_end_handle(handle) TALLYMARK_OFF_(handle, 0, 0)
#define tallymark_begin_process(name) TALLYMARK_OFF_(name, 0, 0)
#define tallymark_end_process(name) TALLYMARK_OFF_(name, 0, 0)
#define tallymark_read(name, totals) TALLYMARK_OFF_(name, totals, TALLYMARK_ERROR_NOT_MEASURED)
#define tallymark_read_thread(name, totals) tallymark_read(name, totals)
#define tallymark_read_metric(name, metric, value)                                                 \
    TALLYMARK_OFF_(name, value, TALLYMARK_OFF_(metric, 0, TALLYMARK_ERROR_NOT_MEASURED))
#define tallymark_report(path) TALLYMARK_OFF_(path, 0, 0)
#define tallymark_name_array(name, address, bytes)                                                 \
    TALLYMARK_OFF_(name, address, TALLYMARK_OFF_(bytes, 0, 0))
#define tallymark_name_array_n(name, length, address, bytes)                                       \
    tallymark_name_array(name, address, (length) + (bytes))
#define tallymark_strerror(error) ((void)(error), "tallymark is compiled out")

#endif

#ifdef __cplusplus
}
#endif

#endif

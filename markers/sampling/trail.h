/* A thread's ring of samples, and a log of which region each stretch of it belongs to.
 *
 * A marker only notes how far the ring had filled when the thread changed region, and only if it
 * has filled further. So a sample's region is exact, needs no clock, and costs the marker no lock.
 */
#ifndef TMK_SAMPLING_TRAIL_H
#define TMK_SAMPLING_TRAIL_H

#include "component/sampling/ring.h"
#include "markers/arena.h"
#include "markers/observer.h"

#include <stdatomic.h>

struct tmk_trail {
    struct tmk_trail *next, **link; /* for whoever lists trails */
    struct tmk_ring ring;
    const struct tmk_path *_Atomic path;
    uint64_t noted_head;
    _Atomic size_t written, taken;
    size_t capacity;
    struct tmk_stretch *stretches;
    struct tmk_arena arena;
};

/* Samples and watches the calling thread; or returns null. Never calls malloc. */
struct tmk_trail *tmk_trail_open(const struct tmk_recipe *recipe, char reason[TMK_REASON_SIZE]);
/* On that thread. */
void tmk_trail_close(struct tmk_trail *trail);

/* Empties the ring. Any thread, one at a time. */
typedef void tmk_sample_fn(const struct tmk_path *path, const struct tmk_sample *sample);
void tmk_trail_drain(struct tmk_trail *trail, tmk_sample_fn *each);

#endif

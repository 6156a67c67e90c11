/* The words around a report's figures. Each function hands its paragraphs, as visible text, to a
 * sink, so that the table and the page say the same things. */
#ifndef TMK_LEGEND_H
#define TMK_LEGEND_H

#include "report/prose.h"
#include "report/roofline.h"

enum { TMK_LEGEND_MIXED = 1 << TMK_ORIGIN_COUNT }; /* among the origins */

static inline unsigned tmk_legend_origins(unsigned origins)
{
    return origins | (origins & (origins - 1) ? TMK_LEGEND_MIXED : 0);
}

/* What a report has shown that needs explaining. */
struct tmk_legend {
    unsigned marks, origins[TMK_FIGURE_COUNT];
    bool loads_and_stores, has_efficiencies, has_coverage, has_verdicts, passes_ceiling;
    struct tmk_text_pool pool; /* the owner frees it */
    struct tmk_gap {
        const char *subject, *reason;
    } gaps[40];
    size_t gap_count;
    bool failed;
};

void tmk_legend_observe(struct tmk_legend *legend, const struct tmk_series *series,
                        const struct tmk_reading *reading);

/* Such as "~" or ">", which goes before a figure; and the letters that go after it. */
void tmk_put_mark_signs(struct tmk_buffer *out, unsigned marks);
void tmk_put_mark_letters(struct tmk_buffer *out, unsigned marks);
/* "2/4 ranks", "62%", or nothing if the reading covers its whole row. */
void tmk_put_coverage(struct tmk_buffer *out, const struct tmk_reading *reading,
                      const struct tmk_totals *totals);
/* "memory 85%", "memory 40% of L2", or nothing. */
void tmk_put_verdict(struct tmk_buffer *out, struct tmk_legend *legend,
                     const struct tmk_verdict *verdict);
/* "; " and the fact, if it is known. */
void tmk_put_fact(struct tmk_buffer *out, const struct tmk_profile *profile, const char *key);
/* "4 ranks on 2 nodes, 8 threads; CPU", with no paragraph end. */
void tmk_put_job_summary(struct tmk_buffer *out, const struct tmk_profile *profile);

/* Missing, unfinished and unmeasured ranks. */
void tmk_tell_warnings(struct tmk_prose *prose, const struct tmk_profile *profile);
/* The slowest rank and the efficiencies, for a job of several ranks. */
void tmk_tell_whole_run(struct tmk_prose *prose, const struct tmk_view *view);
/* What the sources and marks mean. */
void tmk_tell_sources(struct tmk_prose *prose, const struct tmk_legend *legend);
/* The same, and then gaps, flagged regions, overhead, ceilings and notes. */
void tmk_tell_legend(struct tmk_prose *prose, struct tmk_legend *legend,
                     const struct tmk_view *view);

#endif

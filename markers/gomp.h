/* libgomp has no tool interface, so its entry points are wrapped. */
#ifndef TMK_GOMP_H
#define TMK_GOMP_H

typedef void tmk_outlined_fn(void *data);

/* The function of that name in the OpenMP runtime that `code` was linked to. `cache` holds it when
 * all code has the same. With no `code`, it only tries to fill the cache; otherwise it never
 * returns null. */
void *tmk_gomp_function(const char *name, void *_Atomic *cache, tmk_outlined_fn *code);

/* A function that runs `task` within its team's path; or `task` itself if none is left. */
tmk_outlined_fn *tmk_gomp_task_in_team(tmk_outlined_fn *task);

#endif

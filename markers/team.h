/* OpenMP workers inherit the path that is open on the thread that starts their team. */
#ifndef TMK_TEAM_H
#define TMK_TEAM_H

#include "markers/thread.h"

static inline const struct tmk_path *tmk_path_for_team(void)
{
    return tmk_self ? tmk_self->current->path : &tmk_root_path;
}

/* For a worker. False if it is in a team already or is not measured; it must then not leave. */
bool tmk_join_team(const struct tmk_path *path);
void tmk_leave_team(void);

/* Joins the worker's latest team again, for a task that it runs at that team's closing barrier. */
bool tmk_rejoin_team(void);

#endif

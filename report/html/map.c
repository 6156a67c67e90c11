/* Each rank's time in the slowest regions, for the imbalance map. */
#include "report/html/html.h"
#include "report/json_write.h"
#include "report/lane.h"

#include <stdlib.h>

enum { MOST_STRIPES = 30 };

struct tile {
    uint64_t ns, mpi_ns;
    bool entered;
};

struct map {
    int *rows;
    size_t count, ranks;
    int *stripes; /* by row: its place in `rows`, plus 1; 0 if it is not shown */
    struct tile *tiles;
    const char **nodes;
};

static void add_lane(struct map *map, const struct tmk_lane *lane)
{
    map->nodes[lane->rank] = lane->node;
    for (struct tmk_lane_reader reader = tmk_lane_open(lane); tmk_lane_next(&reader);) {
        int stripe = map->stripes[reader.row];
        if (!stripe || !reader.threads)
            continue;
        struct tile *tile = &map->tiles[(stripe - 1) * map->ranks + lane->rank];
        *tile = (struct tile){TMK_MAX(tile->ns, reader.tally.ns),
                              TMK_MAX(tile->mpi_ns, reader.tally.mpi_ns), true};
    }
}

static void put_stripe(struct tmk_buffer *out, const struct tile *tiles, size_t count, bool useful)
{
    tmk_json_open(out, useful ? "useful" : "elapsed", '[');
    for (const struct tile *tile = tiles; tile < tiles + count; tile++) {
        uint64_t ns = tile->ns - (useful ? TMK_MIN(tile->ns, tile->mpi_ns) : 0);
        tmk_json_rounded(out, nullptr, tile->entered ? ns / 1e9 : NAN);
    }
    tmk_put_char(out, ']');
}

static void put_map(struct tmk_buffer *out, const struct tmk_view *view, struct map *map)
{
    for (size_t i = 0; i < map->count; i++)
        map->stripes[map->rows[i]] = i + 1;
    for (size_t i = 0; i < view->profile->lane_count; i++)
        add_lane(map, &view->profile->lanes[i]);
    tmk_json_open(out, "map", '[');
    for (size_t i = 0; i < map->count; i++) {
        tmk_json_open(out, nullptr, '{');
        tmk_json_integer(out, "row", view->places[map->rows[i]].position);
        put_stripe(out, map->tiles + i * map->ranks, map->ranks, true);
        put_stripe(out, map->tiles + i * map->ranks, map->ranks, false);
        tmk_put_char(out, '}');
    }
    tmk_put_char(out, ']');
    tmk_json_open(out, "nodes", '[');
    for (size_t rank = 0; rank < map->ranks; rank++)
        tmk_json_text(out, nullptr, map->nodes[rank]);
    tmk_put_char(out, ']');
}

void tmk_put_page_map(struct tmk_buffer *out, const struct tmk_view *view)
{
    const struct tmk_profile *profile = view->profile;
    if (profile->job_size < 2 || profile->job_size > TMK_MOST_DETAILED_RANKS ||
        !profile->lane_count) {
        tmk_json_open(out, "map", '[');
        tmk_put_char(out, ']');
        tmk_json_text(out, "no_map",
                      profile->job_size < 2
                          ? "The job has one rank."
                          : "This job is too large for its profile to keep each rank's times. The "
                            "tree has each region's imbalance and slowest rank.");
        return;
    }
    struct map map = {.rows = calloc(view->row_count, sizeof *map.rows),
                      .ranks = profile->job_size,
                      .stripes = calloc(view->row_count, sizeof *map.stripes),
                      .nodes = calloc(profile->job_size, sizeof *map.nodes)};
    if (map.rows) {
        map.count = tmk_slowest_rows(view, MOST_STRIPES, map.rows);
        map.tiles = map.count ? calloc(map.count * map.ranks, sizeof *map.tiles) : nullptr;
    }
    if (map.stripes && map.nodes && map.tiles)
        put_map(out, view, &map);
    else
        out->failed = true;
    free(map.rows);
    free(map.stripes);
    free(map.nodes);
    free(map.tiles);
}

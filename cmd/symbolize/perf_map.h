/* Perf maps: the "START SIZE NAME" lines in which a JIT compiler names its code. */
#ifndef SYMBOLIZE_PERF_MAP_H
#define SYMBOLIZE_PERF_MAP_H

#include "base/str.h"

struct perf_map;

/* Takes over the descriptor. The path is for messages. */
struct perf_map *perf_map_new(int fd, const char *path);
void perf_map_free(struct perf_map *map);

/* Read what is new, as a map grows while its program runs. Skipped lines are reported. */
void perf_map_read_on(struct perf_map *map);

/* The name on the last line that covers the address, valid until the map is freed; or NULL. */
const struct pd_str *perf_map_find(const struct perf_map *map, uint64_t address);

#endif

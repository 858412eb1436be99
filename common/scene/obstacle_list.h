/* The obstacles of a scene. A filled list never changes, so scenes and threads share it. */
#pragma once

#include <stdatomic.h>

#include "base/json.h"
#include "physics/experiment.h"

typedef struct {
    atomic_uint references;
    uint32_t count;
    Obstacle items[];
} ObstacleList;

/* One obstacle is never written as more bytes than this. */
enum { OBSTACLE_TEXT_SIZE = 6 * OBSTACLE_NAME_SIZE + 200 };

/* The keys of an obstacle, in the order in which they are written. */
Names obstacle_keys(void);
/* Reads a JSON list of obstacles; NULL on failure. */
ObstacleList *obstacle_list_read(const cJSON *json, Error *error);

/* The rest accept NULL, which stands for an empty list. */

ObstacleList *obstacle_list_retain(ObstacleList *list);
void obstacle_list_release(ObstacleList *list);
static inline uint32_t obstacle_list_count(const ObstacleList *list) {
    return list ? list->count : 0;
}
bool obstacle_list_equal(const ObstacleList *a, const ObstacleList *b);
/* Writes the JSON list, with exact numbers, after the literal text `before`. */
void obstacle_list_write(Buffer *out, const char *before, const ObstacleList *list);

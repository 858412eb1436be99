/* The list of scenes that clients are shown. The main thread keeps it up to date with the folder of
 * --scenes, so that the network thread never waits for a file. A `load` does not use this list, but
 * reads the folder as it is then. */
#pragma once

#include <uv.h>

#include "scene/scene_list.h"
#include "server/runtime/log.h"

typedef struct {
    Log *log;
    uv_timer_t timer;
    bool unreadable; /* The folder could not be read at the last attempt. */
    uv_mutex_t lock; /* Other threads hold this while they read `list`. */
    SceneList list;
} Catalog;

/* `folder` may be NULL. It fails if the folder cannot be read, but only logs a warning for a file
 * that is unusable. Call catalog_close() whatever the result. */
bool catalog_open(Catalog *catalog, const char *folder, Log *log, Error *error);
/* Looks for changes every second, until the caller closes the handles of `loop`. */
void catalog_watch(Catalog *catalog, uv_loop_t *loop);
void catalog_close(Catalog *catalog);

/* The list stays valid until catalog_unlock(). */
const SceneList *catalog_lock(Catalog *catalog);
void catalog_unlock(Catalog *catalog);

#include "server/runtime/catalog.h"

#include <string.h>

/* The folder is polled, because a network file system reports no changes. */
enum { POLL_MS = 1000 };

static bool has_fault(const SceneList *list, const char *fault) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->scenes[i].fault && strcmp(list->scenes[i].fault, fault) == 0) return true;
    }
    return false;
}

static void log_new_faults(const Catalog *catalog, const SceneList *list) {
    for (size_t i = 0; i < list->count; i++) {
        const char *fault = list->scenes[i].fault;
        if (fault && !has_fault(&catalog->list, fault))
            log_event(catalog->log, LOG_WARNING, "scenes", "a file is not listed: %s", fault);
    }
    if (list->left_out > catalog->list.left_out) {
        log_event(catalog->log, LOG_WARNING, "scenes", "only the first %d files of %s are listed",
                  MAX_SCENE_FILES, list->folder);
    }
}

static bool update(Catalog *catalog, Error *error) {
    SceneList old = catalog->list, list;
    bool ok = scene_list_make(&list, old.folder, error);
    scene_list_describe(&list, &old);
    log_new_faults(catalog, &list);
    uv_mutex_lock(&catalog->lock);
    catalog->list = list;
    uv_mutex_unlock(&catalog->lock);
    scene_list_clear(&old);
    return ok;
}

bool catalog_open(Catalog *catalog, const char *folder, Log *log, Error *error) {
    *catalog = (Catalog){.log = log, .list = {.folder = folder}};
    uv_mutex_init(&catalog->lock);
    return update(catalog, error);
}

static void on_timer(uv_timer_t *timer) {
    Catalog *catalog = timer->data;
    Error error;
    bool ok = update(catalog, &error);
    if (!ok && !catalog->unreadable)
        log_event(catalog->log, LOG_WARNING, "scenes", "%s", error.message);
    catalog->unreadable = !ok;
}

void catalog_watch(Catalog *catalog, uv_loop_t *loop) {
    if (!catalog->list.folder) return;
    uv_timer_init(loop, &catalog->timer);
    catalog->timer.data = catalog;
    uv_timer_start(&catalog->timer, on_timer, POLL_MS, POLL_MS);
}

void catalog_close(Catalog *catalog) {
    scene_list_clear(&catalog->list);
    uv_mutex_destroy(&catalog->lock);
}

const SceneList *catalog_lock(Catalog *catalog) {
    uv_mutex_lock(&catalog->lock);
    return &catalog->list;
}

void catalog_unlock(Catalog *catalog) { uv_mutex_unlock(&catalog->lock); }

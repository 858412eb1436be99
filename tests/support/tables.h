/* Scenes, tables and commands from JSON text, for tests. Single quotes stand for double ones. */
#pragma once

#include "scene/ball_list.h"
#include "support/check.h"
#include "table/command.h"

static inline char *double_quoted(const char *text) {
    char *copy = memory_copy(text, strlen(text));
    for (char *at = copy; (at = strchr(at, '\''));) *at = '"';
    return copy;
}

static inline bool try_scene(const char *text, Scene *scene, Error *error) {
    char *quoted = double_quoted(text);
    cJSON *json = json_parse(quoted, strlen(quoted), error);
    assert_non_null(json);
    bool ok = scene_read(json, scene, error);
    cJSON_Delete(json);
    free(quoted);
    return ok;
}

/* Paused; NULL if the scene is refused. */
static inline Table *try_table(const char *text, Error *error) {
    Scene scene;
    if (!try_scene(text, &scene, error)) return NULL;
    Table *table = table_create(&scene, 99, DEFAULT_MAX_BALLS, false, error);
    scene_clear(&scene);
    return table;
}

static inline Table *make_table(const char *text) {
    Error error = {0};
    Table *table = try_table(text, &error);
    assert_string_equal(error.message, "");
    if (!table) abort();
    return table;
}

/* Applies a command, but leaves a step or an advance to be ticked. */
static inline bool try_begin(Table *table, const char *text, Error *error) {
    char *quoted = double_quoted(text), id[COMMAND_ID_SIZE];
    Command command;
    Change change;
    bool ok = command_parse(quoted, strlen(quoted), &command, id, error) &&
              command_plan(table, &command, &change, error);
    if (ok) change_apply(table, &change);
    command_clear(&command);
    free(quoted);
    return ok;
}

static inline void execute(Table *table, const char *text) {
    Error error = {0};
    try_begin(table, text, &error);
    assert_string_equal(error.message, "");
    while (table->fast_forward.active) table_tick(table, WORLD_NO_LIMIT);
}

static inline uint64_t table_hash(const Table *table) {
    State *sample = table_state(table);
    uint64_t hash = sample_hash(sample->balls, NULL, sample->status.count);
    state_release(sample);
    return hash;
}

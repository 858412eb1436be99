/* The messages of docs/protocol.md. Each function adds one line of JSON to `out`. */
#pragma once

#include "table/state.h"

typedef struct {
    const char *table, *role;
    const char *history; /* NULL for a client that may not watch. */
    bool replay;
} Hello;

void wire_hello(Buffer *out, const Hello *hello);

typedef struct {
    bool exact; /* Every digit and a hash, instead of rounded numbers. */
    bool without_balls;
} WireStyle;

void wire_scene(Buffer *out, const State *state, WireStyle style);
void wire_state(Buffer *out, const State *state, WireStyle style);

/* Part of a message: the state's members but `balls`, each after a comma, with rounded stats. */
void wire_add_summary(Buffer *out, const State *state);

/* The present moment, as a scene. */
void wire_snapshot(Buffer *out, const State *state);
/* An item of the list of tables, with no newline. */
void wire_table_summary(Buffer *out, const char *name, const State *state, size_t subscribers);

void wire_history(Buffer *out, const char *table, const char *history, uint64_t first,
                  uint64_t last, bool replay);

/* `id` is JSON text, or "" for none. `more` is further members, each after a comma. It and `status`
 * may be NULL. */
void wire_reply(Buffer *out, const char *id, const TableStatus *status, const char *more);
void wire_refusal(Buffer *out, const char *id, const Error *error);

void wire_pace(Buffer *out, bool late, double hz, double tick_hz);
void wire_gap(Buffer *out, uint64_t from, uint64_t to);
/* `watching` is left out if it is 0. */
void wire_heartbeat(Buffer *out, size_t watching);

/* The built-in scenes, with their descriptions. */
void wire_builtins(Buffer *out);

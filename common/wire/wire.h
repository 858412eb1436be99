/* The messages of docs/protocol.md. Each function adds one line of JSON to `out`. */
#pragma once

#include "table/state.h"

typedef struct {
    const char *table, *history, *role;
} Hello;

void wire_hello(Buffer *out, const Hello *hello);

typedef struct {
    bool exact; /* Every digit and a hash, instead of rounded numbers. */
    bool without_balls;
} WireStyle;

void wire_scene(Buffer *out, const State *state, WireStyle style);
void wire_state(Buffer *out, const State *state, WireStyle style);

/* `id` is JSON text, or "" for none. */
void wire_reply(Buffer *out, const char *id, const TableStatus *status);
void wire_refusal(Buffer *out, const char *id, const Error *error);

void wire_pace(Buffer *out, bool late, double hz, double tick_hz);
void wire_heartbeat(Buffer *out);

/* The built-in scenes, with their descriptions. */
void wire_builtins(Buffer *out);

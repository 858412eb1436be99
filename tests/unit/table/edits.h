/* What the tests of `edit` and `piston` share. */
#pragma once

#include <stdio.h>

#include "unit/journal/checkpoints.h"

#define GAS "'width':40,'height':20,'n':60,'radius':0.5,'temperature':1"

/* A table's state without its balls. Its `setup` is only borrowed from the table. */
static inline State summary_of(const Table *table) {
    State *state = table_state(table);
    State summary = *state;
    state_release(state);
    return summary;
}

static inline BallSample ball_of(const Table *table, uint32_t id) {
    State *state = table_state(table);
    assert_true(id < state->status.count);
    BallSample ball = state->balls[id];
    state_release(state);
    return ball;
}

/* The command must be refused with `cause` in its message, and leave the table as it was. */
static inline Error assert_refused(Table *table, const char *command, const char *cause) {
    Table *before = restored(table);
    Error error = {0};
    assert_false(try_begin(table, command, &error));
    assert_contains(error.message, cause);
    assert_same(table, before);
    table_destroy(before);
    return error;
}

static inline Change planned(const Table *table, const char *text) {
    char *quoted = double_quoted(text), id[COMMAND_ID_SIZE];
    Command command;
    Change change = {0};
    Error error = {0};
    if (command_parse(quoted, strlen(quoted), &command, id, &error))
        command_plan(table, &command, &change, &error);
    assert_string_equal(error.message, "");
    command_clear(&command);
    free(quoted);
    return change;
}

/* Applies a command whose first warning must contain `part`. If that is NULL, it must have none. */
static inline void execute_warned(Table *table, const char *text, const char *part) {
    Change change = planned(table, text);
    const char *warning = warnings_next(&change.warnings, NULL);
    if (part) {
        assert_contains(warning ? warning : "", part);
    } else {
        assert_string_equal(warning ? warning : "", "");
    }
    change_apply(table, &change);
}

/* The present places must be ones that a new run could start from. */
static inline void assert_all_clear(const Table *table) {
    State *state = table_state(table);
    BallDef *balls;
    WorldDef def = setup_world_def(table->setup, &balls);
    def.box.width = state->piston.width;
    for (uint32_t id = 0; id < def.count; id++) {
        balls[id].x = state->balls[id].x;
        balls[id].y = state->balls[id].y;
    }
    Error error = {0};
    def.law->check_balls(&def, &error);
    assert_string_equal(error.message, "");
    free(balls);
    state_release(state);
}

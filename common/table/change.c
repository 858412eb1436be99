#include "table/change.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "table/launch.h"

static bool plan_run(const Table *table, const Scene *scene, uint32_t seed, Change *change,
                     Error *error) {
    change->run = table_create(scene, seed, table->max_balls, false, error);
    return change->run != NULL;
}

static bool plan_merge(const Table *table, const Command *command, Change *change, Error *error) {
    Scene scene = scene_copy(&table->setup->scene);
    scene_merge(&scene, &command->scene);
    KeySet changed = scene_difference(&scene, &table->setup->scene);
    bool ok = true;
    if (command->kind == COMMAND_RESET || (changed & ~LIVE_KEYS)) {
        ok = plan_run(table, &scene, command->seed, change, error);
    } else if (changed) {
        change->setup = setup_create(&scene, table->setup->seed, table->max_balls, error);
        ok = change->setup != NULL;
    }
    scene_clear(&scene);
    return ok;
}

static bool check_can_move(const Table *table, Error *error) {
    return !table->stuck || error_set(error, ERROR_CONFLICT, "%s; reset it or load another scene",
                                      table->status.reason);
}

static bool plan_rest(const Table *table, Change *change, Error *error) {
    const ClothDef *cloth = &table->setup->cloth;
    if (!table->setup->on_cloth) {
        return error_invalid(error, "until",
                             "nothing slows the balls of the disks model, so they never come to "
                             "rest; give until a time");
    }
    if (cloth->slide_friction == 0 || cloth->roll_friction == 0 || cloth->spin_decay == 0) {
        return error_invalid(error, "until",
                             "balls never come to rest unless slide_friction, roll_friction and "
                             "spin_decay are above 0; give until a time");
    }
    if (!table->in_tick && world_is_at_rest(table->world, NULL)) return true;
    change->until = INFINITY;
    return check_can_move(table, error);
}

static bool plan_advance(const Table *table, double until, Change *change, Error *error) {
    if (isinf(until)) return plan_rest(table, change, error);
    if (until < table->status.t) {
        return error_invalid(error, "until", "until must be at least the present t, %s, got %s",
                             number_text(table->status.t).text, number_text(until).text);
    }
    if (until == table->status.t) return true;
    change->until = until;
    return check_can_move(table, error);
}

static bool plan(const Table *table, const Command *command, Change *change, Error *error) {
    switch (command->kind) {
    case COMMAND_START: change->running = true; return check_can_move(table, error);
    case COMMAND_PAUSE: change->running = false; return true;
    case COMMAND_LOAD: return plan_run(table, &command->scene, command->seed, change, error);
    case COMMAND_STEP:
        change->running = false;
        change->ticks = command->ticks;
        return check_can_move(table, error);
    case COMMAND_ADVANCE:
        change->running = false;
        return plan_advance(table, command->until, change, error);
    case COMMAND_SET:
    case COMMAND_RESET: return plan_merge(table, command, change, error);
    case COMMAND_SHOOT:
    case COMMAND_PLACE: return launch_plan(table, command, change, error);
    default: return error_invalid(error, "cmd", "only a server takes this command");
    }
}

bool change_plan(const Table *table, const Command *command, Change *change, Error *error) {
    *change = (Change){.running = table->status.running};
    if (plan(table, command, change, error)) return true;
    change_discard(change);
    return false;
}

bool change_plan_rewind(const Table *table, Table *past, Change *change, Error *error) {
    *change = (Change){.running = table->status.running, .run = past};
    if (past->status.count <= table->max_balls) return true;
    error_set(error, ERROR_TOO_LARGE, "that state has %u balls, and the limit is now %u",
              past->status.count, table->max_balls);
    change_discard(change);
    return false;
}

static bool starts_fast_forward(const Change *change) {
    return change->ticks > 0 || change->until > 0;
}

bool change_is_empty(const Table *table, const Change *change) {
    return !change->run && !change->setup && !change->launches && !starts_fast_forward(change) &&
           change->running == table->status.running;
}

static Table with_run(const Table *table, const Table *run) {
    Table next = *run;
    next.max_balls = table->max_balls;
    next.drops_at_start = world_stats(run->world).drops;
    next.status.seq = table->status.seq;
    next.status.run = table->status.run + 1;
    next.status.scene_revision = table->status.scene_revision + 1;
    return next;
}

static void take_setup(Table *table, Setup *setup) {
    KeySet changed = scene_difference(&setup->scene, &table->setup->scene);
    if (changed & ~KEY_BIT(KEY_DT)) table->status.scene_revision++;
    if (changed & KEY_BIT(KEY_DT)) {
        table->t0 = table->status.t;
        table->k = 0;
    }
    table->status.dt = scene_number(&setup->scene, KEY_DT);
    table->setup = setup;
}

Table change_preview(const Table *table, const Change *change) {
    Table next = change->run ? with_run(table, change->run) : *table;
    if (change->setup) take_setup(&next, change->setup);
    if (change->launches) next.stuck = false;
    next.status.running = change->running && !next.stuck;
    if (!next.stuck) {
        text_copy(next.status.reason, sizeof next.status.reason,
                  change->reason ? change->reason : "");
    }
    if (starts_fast_forward(change)) {
        next.fast_forward =
            (FastForward){.active = true,
                          .last_tick = change->ticks ? next.status.tick + change->ticks : 0,
                          .until = change->ticks ? INFINITY : change->until};
    } else {
        next.status.seq++;
    }
    return next;
}

void change_apply(Table *table, Change *change) {
    if (change_is_empty(table, change)) return;
    Table old = *table;
    *table = change_preview(&old, change);
    if (table->world != old.world) world_destroy(old.world);
    if (table->setup != old.setup) setup_release(old.setup);
    free(change->run); /* The table has all that it held. */

    const Scene *scene = &table->setup->scene;
    world_set_restitution(table->world, scene_number(scene, KEY_RESTITUTION),
                          scene_number(scene, KEY_WALL_RESTITUTION));
    if (change->launches)
        world_launch_spinning(table->world, table->status.t, change->ball, change->start,
                              change->spin);
    *change = (Change){0};
}

void change_discard(Change *change) {
    setup_release(change->setup);
    table_destroy(change->run);
    *change = (Change){0};
}

/* Commands as text again. */
#include <math.h>

#include "table/command.h"

static void add_keys(Buffer *out, const char *before, const Scene *scene) {
    Buffer keys = {0};
    scene_write_settings(&keys, scene);
    if (keys.data) buffer_printf(out, "%s%s", before, keys.data);
    buffer_free(&keys);
}

static void add_ball_vector(Buffer *out, const Command *command) {
    const char *const *keys = command_spec(command->kind)->keys;
    buffer_add_count(out, ",\"ball\":", command->ball);
    buffer_add_string(out, ",", keys[1]);
    buffer_add_number(out, ":", command->x);
    buffer_add_string(out, ",", keys[2]);
    buffer_add_number(out, ":", command->y);
    if (command->follow != 0) buffer_add_number(out, ",\"follow\":", command->follow);
    if (command->side != 0) buffer_add_number(out, ",\"side\":", command->side);
}

void command_write(Buffer *out, const Command *command) {
    buffer_add_string(out, "{\"cmd\":", command_spec(command->kind)->name);
    switch (command->kind) {
    case COMMAND_SET:
    case COMMAND_RESET: add_keys(out, ",", &command->scene); break;
    case COMMAND_LOAD:
        buffer_add_text(out, ",\"scene\":{");
        add_keys(out, "", &command->scene);
        buffer_add_text(out, "}");
        break;
    case COMMAND_STEP: buffer_add_count(out, ",\"ticks\":", command->ticks); break;
    case COMMAND_ADVANCE:
        if (isinf(command->until)) buffer_add_string(out, ",\"until\":", "rest");
        if (!isinf(command->until)) buffer_add_number(out, ",\"until\":", command->until);
        break;
    case COMMAND_SHOOT:
    case COMMAND_PLACE: add_ball_vector(out, command); break;
    case COMMAND_REWIND: buffer_add_count(out, ",\"seq\":", command->seq); break;
    default: break;
    }
    if (command->scene.balls) buffer_add_count(out, ",\"listed\":", command->scene.balls->count);
    buffer_add_text(out, "}");
}

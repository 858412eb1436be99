#include "viewer/app.h"

#include <string.h>

#include "base/buffer.h"
#include "base/entropy.h"
#include "base/text.h"

bool app_open(App *app, const Address *address, void (*wake)(void), Error *error) {
    *app = (App){.address = *address};
    app->hovered = app->pressed = app->focus = CONTROL_NONE;
    app->session = session_create(address, wake, error);
    return app->session != NULL;
}

void app_close(App *app) {
    session_destroy(app->session);
    mirror_free(&app->mirror);
}

bool app_update(App *app) {
    bool any = false;
    for (Message *message; (message = session_take(app->session)); any = true)
        mirror_take(&app->mirror, message);
    if (app->focus == CONTROL_SCENE && !app_enabled(app, CONTROL_SCENE)) app->focus = CONTROL_NONE;
    return any;
}

bool app_enabled(const App *app, Control control) {
    if (control == CONTROL_ARROWS || control == CONTROL_HELP) return true;
    if (control == CONTROL_NONE || !app->mirror.live) return false;
    const SceneMessage *scene = mirror_scene(&app->mirror);
    if (control == CONTROL_SHUFFLE) return scene->listed < scene->n;
    return control != CONTROL_SCENE || app->mirror.hello.scene_count > 0;
}

bool app_typing(const App *app) { return app->focus == CONTROL_N || app->focus == CONTROL_DT; }

double app_value(const App *app, Control field) {
    const StateMessage *state = mirror_state(&app->mirror);
    return field == CONTROL_N ? (double)state->n : state->dt;
}

const char *app_status(const App *app) {
    if (!app->mirror.live) return *app->mirror.fault ? "Disconnected" : "Connecting";
    return mirror_state(&app->mirror)->running ? "Running" : "Paused";
}

static void show_refusal(App *app, const char *words) {
    text_copy(app->mirror.refusal, sizeof app->mirror.refusal, words);
}

/* Sends the command `name`, and frees `fields`, which holds any more members, each after a comma.
 */
static void send_command(App *app, const char *name, Buffer fields) {
    Buffer command = {0};
    buffer_add_string(&command, "{\"cmd\":", name);
    buffer_printf(&command, "%s}", fields.data ? fields.data : "");
    Error error;
    if (!session_send(app->session, command.data, &error)) show_refusal(app, error.message);
    buffer_free(&command);
    buffer_free(&fields);
}

static void send_number(App *app, const char *name, const char *key, double value) {
    Buffer fields = {0};
    buffer_add_string(&fields, ",", key);
    buffer_add_number(&fields, ":", value);
    send_command(app, name, fields);
}

static void send_field(App *app) {
    bool is_n = app->focus == CONTROL_N;
    double value;
    Error error;
    show_refusal(app, "");
    if (!field_read(&app->field, is_n ? "N" : "dt", &value, &error))
        show_refusal(app, error.message);
    else
        send_number(app, "set", is_n ? "n" : "dt", value);
}

static int current_scene_row(const Mirror *mirror) {
    for (int row = 0; row < mirror->hello.scene_count; row++) {
        if (strcmp(mirror->hello.scenes[row], mirror_scene(mirror)->name) == 0) return row;
    }
    return 0;
}

void app_focus(App *app, Control control) {
    if (control == app->focus) return;
    if (app_typing(app) && app->field.edited) send_field(app);
    app->focus = app_enabled(app, control) ? control : CONTROL_NONE;
    if (app_typing(app)) app->field = field_begin(app_value(app, control));
    if (app->focus == CONTROL_SCENE) app->menu_row = current_scene_row(&app->mirror);
}

void app_choose_scene(App *app) {
    Buffer fields = {0};
    buffer_add_string(&fields, ",\"scene\":", app->mirror.hello.scenes[app->menu_row]);
    app->focus = CONTROL_NONE;
    show_refusal(app, "");
    send_command(app, "load", fields);
}

static void command_table(App *app, Control control) {
    const char *toggle = mirror_state(&app->mirror)->running ? "pause" : "start";
    if (control == CONTROL_RUN) send_command(app, toggle, (Buffer){0});
    if (control == CONTROL_STEP) send_command(app, "step", (Buffer){0});
    if (control == CONTROL_RESET) send_command(app, "reset", (Buffer){0});
    if (control == CONTROL_SHUFFLE) send_number(app, "reset", "seed", entropy_u32());
}

void app_activate(App *app, Control control) {
    if (!app_enabled(app, control)) return;
    bool takes_focus = control == CONTROL_N || control == CONTROL_DT || control == CONTROL_SCENE;
    /* An old refusal goes before the field is sent, which may bring a new one. */
    if (!takes_focus) show_refusal(app, "");
    app_focus(app, takes_focus ? control : CONTROL_NONE);
    if (control == CONTROL_ARROWS)
        app->arrows = !app->arrows;
    else if (control == CONTROL_HELP)
        app->help = !app->help;
    else if (!takes_focus)
        command_table(app, control);
}

void app_escape(App *app) {
    if (app->help)
        app->help = false;
    else if (app->focus != CONTROL_NONE)
        app->focus = CONTROL_NONE;
    else
        show_refusal(app, "");
}

#include "viewer/controls.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "viewer/theme.h"

enum { RADIUS = 9, PADDING = 12, TEXT_SIZE = 14 };

static const char *const LABELS[CONTROL_COUNT] = {
    [CONTROL_STEP] = "Step",     [CONTROL_RESET] = "Reset", [CONTROL_SHUFFLE] = "New balls",
    [CONTROL_N] = "N",           [CONTROL_DT] = "dt",       [CONTROL_SCENE] = "Scene",
    [CONTROL_ARROWS] = "Arrows", [CONTROL_HELP] = "?",      [CONTROL_TABLE] = "Table",
};

typedef struct {
    uint32_t fill, outline, ink;
} Look;

static Look look_of(const App *app, Control control) {
    Look look = {RAISED, OUTLINE, INK};
    if (control == CONTROL_N || control == CONTROL_DT) look.fill = SUNKEN;
    if (control == app->focus) return (Look){look.fill, GREEN, INK};
    if (!app_enabled(app, control))
        return (Look){ROOM_TOP, PANEL, color_mix(INK_SOFT, ROOM_TOP, 0.5F)};
    if (control == CONTROL_RUN) look = (Look){GREEN, GREEN, SUNKEN};
    if (control == CONTROL_ARROWS && app->arrows)
        look = (Look){color_mix(PANEL, GREEN, 0.22F), GREEN, INK};
    if (control == app->hovered)
        look.fill = color_mix(look.fill, control == app->pressed ? BLACK : WHITE, 0.1F);
    return look;
}

static void draw_run(Window *window, const App *app, Box box, uint32_t ink) {
    Canvas *canvas = &window->canvas;
    bool running = app->mirror.live && mirror_state(&app->mirror)->running;
    float x = box.x + PADDING + (running ? 0 : 3), y = box_centre(box).y;
    if (running) {
        canvas_fill(canvas, (Box){x, y - 6, 4, 12}, 1, color_of(ink, 1));
        canvas_fill(canvas, (Box){x + 7, y - 6, 4, 12}, 1, color_of(ink, 1));
    } else {
        canvas_triangle(canvas, (Point){x, y - 6.5F}, (Point){x + 11, y}, (Point){x, y + 6.5F},
                        color_of(ink, 1));
    }
    lettering_draw(window->lettering, running ? "Pause" : "Start",
                   (TextStyle){.size = TEXT_SIZE, .color = ink, .bold = true},
                   (Box){x + 19, box.y, box.w, box.h});
}

/* Draws the label of a field or picker, and returns the room left for its value. */
static Box draw_label(Window *window, const App *app, Control control, uint32_t ink) {
    Box box = box_grown(app->layout.controls[control], -PADDING);
    TextStyle style = {.size = 12, .color = ink == INK ? INK_SOFT : ink};
    float used = lettering_draw(window->lettering, LABELS[control], style, box) + 8;
    return (Box){box.x + used, box.y, box.w - used, box.h};
}

static float width_of(Window *window, const char *text) {
    return lettering_measure(window->lettering, text, (TextStyle){.size = TEXT_SIZE}, 0).x;
}

static void draw_typing(Window *window, const Field *field, Box box) {
    /* Long text scrolls, so that the caret stays in sight. */
    char before[FIELD_SIZE], shown[FIELD_SIZE];
    text_copy(before, field->caret + 1, field->text);
    size_t first = 0;
    while (before[first] && width_of(window, before + first) > box.w) first++;
    text_copy(shown, sizeof shown, field->text + first);
    for (size_t size = strlen(shown); size > 0 && width_of(window, shown) > box.w;)
        shown[--size] = '\0';

    float y = box_centre(box).y - 9;
    if (field->selected)
        canvas_fill(&window->canvas, (Box){box.x - 2, y, width_of(window, shown) + 4, 18}, 3,
                    color_of(GREEN, 0.35F));
    else
        canvas_fill(&window->canvas, (Box){box.x + width_of(window, before + first), y, 1.5F, 18},
                    0, color_of(GREEN, 1));
    lettering_draw(window->lettering, shown, (TextStyle){.size = TEXT_SIZE, .color = INK}, box);
}

static void draw_field(Window *window, const App *app, Control control, uint32_t ink) {
    Box box = draw_label(window, app, control, ink);
    if (app->focus == control) {
        draw_typing(window, &app->field, box);
    } else if (mirror_state(&app->mirror)) {
        /* A long value is rounded rather than cut off, which could hide its exponent. */
        char text[FIELD_SIZE];
        int digits = 8;
        do snprintf(text, sizeof text, "%.*g", digits, app_value(app, control));
        while (--digits > 0 && width_of(window, text) > box.w);
        lettering_draw(window->lettering, text, (TextStyle){.size = TEXT_SIZE, .color = ink}, box);
    }
}

static void draw_picker(Window *window, const App *app, Control control, uint32_t ink) {
    const SceneMessage *scene = mirror_scene(&app->mirror);
    const char *name = scene ? scene->name : "";
    if (control == CONTROL_TABLE) name = app_table(app);
    Box box = draw_label(window, app, control, ink);
    float x = box.x + box.w - 5, y = box_centre(box).y, tip = control == CONTROL_TABLE ? 3 : -3;
    canvas_triangle(&window->canvas, (Point){x - 4.5F, y - tip}, (Point){x, y + tip},
                    (Point){x + 4.5F, y - tip}, color_of(ink, 0.7F));
    box.w -= 14;
    lettering_draw(window->lettering, name, (TextStyle){.size = TEXT_SIZE, .color = ink}, box);
}

static void draw_watching(Window *window, Box box) {
    Box pill = box_around(box_centre(box), box.w - 12, 24);
    canvas_fill(&window->canvas, pill, pill.h / 2, color_of(INK_SOFT, 0.14F));
    lettering_draw(window->lettering, "Watching",
                   (TextStyle){.size = 12, .color = INK_SOFT, .align = ALIGN_CENTRE}, pill);
}

void controls_draw(Window *window, const App *app) {
    for (Control control = 0; control < CONTROL_COUNT; control++) {
        Box box = app->layout.controls[control];
        if (box.w == 0 || control == CONTROL_WATCHING) continue;
        Look look = look_of(app, control);
        TextStyle button = {.size = TEXT_SIZE, .color = look.ink, .align = ALIGN_CENTRE};
        canvas_panel(&window->canvas, box, RADIUS, look.fill, look.outline);
        switch (control) {
        case CONTROL_RUN: draw_run(window, app, box, look.ink); break;
        case CONTROL_N:
        case CONTROL_DT: draw_field(window, app, control, look.ink); break;
        case CONTROL_TABLE:
        case CONTROL_SCENE: draw_picker(window, app, control, look.ink); break;
        default: lettering_draw(window->lettering, LABELS[control], button, box);
        }
    }
    if (app->mirror.live && app_offer(app).watching)
        draw_watching(window, app->layout.controls[CONTROL_WATCHING]);
}

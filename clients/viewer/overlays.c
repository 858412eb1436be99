#include "viewer/overlays.h"

#include <math.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "viewer/theme.h"

enum { RADIUS = 12, PADDING = 18, LINE = 26, KEY_LINE = 23 };

typedef struct {
    const char *key, *effect;
    Control needs; /* The row is listed where this control is offered. */
} KeyHelp;

static const KeyHelp KEYS[] = {
    {"Space", "Start or pause", CONTROL_RUN},
    {"S or →", "Step one tick", CONTROL_STEP},
    {"R", "Reset", CONTROL_RESET},
    {"N", "New random balls", CONTROL_SHUFFLE},
    {"V", "Velocity arrows", CONTROL_ARROWS},
    {"Drag", "Shoot, from a ball", CONTROL_DT},
    {"+ − 0", "Zoom in, out, to fit", CONTROL_HELP},
    {"T", "Choose a table", CONTROL_TABLE},
    {"Tab", "Go to N, dt, the scenes", CONTROL_N},
    {"Enter", "Send what you typed", CONTROL_N},
    {"Esc", "Undo typing, or close", CONTROL_HELP},
    {"?", "This help", CONTROL_HELP},
    {"Ctrl+Q", "Quit", CONTROL_HELP},
};

static void draw_card(Window *window, Box box, uint32_t fill, uint32_t outline) {
    canvas_shadow(&window->canvas, box, 24, 0.5F);
    canvas_panel(&window->canvas, box, RADIUS, fill, outline);
}

static void draw_notice(Window *window, Box stage, const char *words, uint32_t color) {
    TextStyle style = {.size = 14, .color = INK, .wrap = true};
    float room = fminf(stage.w - 2 * PADDING, 620);
    Point size = lettering_measure(window->lettering, words, style, room);
    Point centre = {box_centre(stage).x, stage.y + stage.h - size.y / 2 - PADDING};
    draw_card(window, box_around(centre, size.x + 2 * PADDING, size.y + 22),
              color_mix(PANEL, color, 0.16F), color);
    lettering_draw(window->lettering, words, style,
                   (Box){centre.x - size.x / 2, centre.y, room, 0});
}

static void draw_no_link(Window *window, const App *app) {
    const char *fault = app->mirror.fault;
    Buffer words = {0};
    buffer_add_text(&words, app->address.authority);
    if (*fault) buffer_printf(&words, ": %s.", fault);
    if (*fault && !app->mirror.locked) buffer_add_text(&words, " Trying again…");
    if (*fault && !app->mirror.locked && app_enabled(app, CONTROL_TABLE))
        buffer_add_text(&words, " Press T for another table.");

    TextStyle style = {.size = 13, .color = INK_SOFT, .wrap = true};
    float room = fminf(app->layout.stage.w - 2 * PADDING, 440);
    Point size = lettering_measure(window->lettering, words.data, style, room);
    Box inside = box_around(box_centre(app->layout.stage), room, size.y + LINE + 6);
    draw_card(window, box_grown(inside, PADDING), PANEL, OUTLINE);
    TextStyle title = {.size = 18, .color = *fault ? RED : INK, .bold = true};
    lettering_draw(window->lettering, app_status(app), title,
                   (Box){inside.x, inside.y, room, LINE});
    lettering_draw(window->lettering, words.data, style,
                   (Box){inside.x, inside.y + LINE + 6, room, size.y});
    buffer_free(&words);
}

static void draw_menu(Window *window, const App *app, Menu menu) {
    Box list = layout_menu_row(&app->layout, app->focus, 0, menu.rows);
    list.h *= (float)menu.rows;
    draw_card(window, box_grown(list, 5), PANEL, OUTLINE);
    for (int row = 0; row < menu.rows; row++) {
        Box box = layout_menu_row(&app->layout, app->focus, row, menu.rows);
        if (menu.first + row == app->menu_row)
            canvas_fill(&window->canvas, box, 7, color_of(GREEN, 0.25F));
        lettering_draw(window->lettering, menu.names[menu.first + row],
                       (TextStyle){.size = 14, .color = INK}, box_grown(box, -10));
    }
    if (menu.rows == menu.count) return;
    float each = list.h / (float)menu.count;
    Box thumb = {list.x + list.w - 4, list.y + each * (float)menu.first, 4,
                 each * (float)menu.rows};
    canvas_fill(&window->canvas, thumb, 2, color_of(INK_SOFT, 0.6F));
}

static void draw_help(Window *window, const App *app) {
    Box all = app->layout.window;
    const KeyHelp *listed[COUNT_OF(KEYS)];
    size_t rows = 0;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        if (layout_offers(app_offer(app), KEYS[i].needs)) listed[rows++] = &KEYS[i];
    }
    Box inside = box_around(box_centre(all), 280, (float)(rows + 1) * KEY_LINE + 8);
    canvas_fill(&window->canvas, box_grown(all, 1), 0, color_of(BLACK, 0.55F));
    draw_card(window, box_grown(inside, PADDING), PANEL, OUTLINE);
    lettering_draw(window->lettering, "Keys", (TextStyle){.size = 18, .color = INK, .bold = true},
                   (Box){inside.x, inside.y, inside.w, LINE});
    for (size_t row = 0; row < rows; row++) {
        Box cap = {inside.x, inside.y + (float)(row + 1) * KEY_LINE + 10, 68, KEY_LINE - 3};
        canvas_panel(&window->canvas, cap, 5, RAISED, OUTLINE);
        lettering_draw(window->lettering, listed[row]->key,
                       (TextStyle){.size = 12, .color = INK, .align = ALIGN_CENTRE}, cap);
        lettering_draw(window->lettering, listed[row]->effect,
                       (TextStyle){.size = 14, .color = INK_SOFT},
                       (Box){cap.x + 84, cap.y, inside.w - 84, cap.h});
    }
}

void overlays_draw_reconnecting(Window *window, Box screen) {
    const char *words = "Reconnecting";
    TextStyle style = {.size = 14, .color = INK, .align = ALIGN_CENTRE};
    float width = lettering_measure(window->lettering, words, style, screen.w).x + 24, height = 28;
    Box sign = {screen.w - width - 16, screen.h - height - 16, width, height};
    canvas_fill(&window->canvas, sign, height / 2, color_of(BLACK, 0.73F));
    lettering_draw(window->lettering, words, style, sign);
}

const char *overlays_notice(const App *app) {
    const Mirror *mirror = &app->mirror;
    if (*mirror->refusal) return mirror->refusal;
    return mirror->live ? mirror_state(mirror)->reason : mirror->fault;
}

void overlays_draw(Window *window, const App *app) {
    const Mirror *mirror = &app->mirror;
    Box stage = app->layout.stage;
    if (!mirror->live) draw_no_link(window, app);
    if (*mirror->refusal)
        draw_notice(window, stage, mirror->refusal, RED);
    else if (mirror->live && *mirror_state(mirror)->reason)
        draw_notice(window, stage, mirror_state(mirror)->reason, AMBER);
    Menu menu = app_menu(app);
    if (menu.count > 0) draw_menu(window, app, menu);
    if (app->help) draw_help(window, app);
}

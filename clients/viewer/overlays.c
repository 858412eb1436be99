#include "viewer/overlays.h"

#include <math.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "viewer/theme.h"

enum { RADIUS = 12, PADDING = 18, LINE = 26 };

static const char *const KEYS[][2] = {
    {"Space", "Start or pause"},
    {"S or →", "Step one tick"},
    {"R", "Reset"},
    {"N", "New random balls"},
    {"V", "Velocity arrows"},
    {"Tab", "Go to N, dt, the scenes"},
    {"Enter", "Send what you typed"},
    {"Esc", "Undo typing, or close"},
    {"?", "This help"},
    {"Ctrl+Q", "Quit"},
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
    if (*fault) buffer_printf(&words, ": %s. Trying again…", fault);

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

static void draw_menu(Window *window, const App *app) {
    const Hello *hello = &app->mirror.hello;
    Box list = layout_menu_row(&app->layout, 0, hello->scene_count);
    list.h *= (float)hello->scene_count;
    draw_card(window, box_grown(list, 5), PANEL, OUTLINE);
    for (int row = 0; row < hello->scene_count; row++) {
        Box box = layout_menu_row(&app->layout, row, hello->scene_count);
        if (row == app->menu_row) canvas_fill(&window->canvas, box, 7, color_of(GREEN, 0.25F));
        lettering_draw(window->lettering, hello->scenes[row], (TextStyle){.size = 14, .color = INK},
                       box_grown(box, -10));
    }
}

static void draw_help(Window *window, const App *app) {
    Box all = app->layout.window;
    size_t rows = COUNT_OF(KEYS);
    Box inside = box_around(box_centre(all), 280, (float)(rows + 1) * LINE + 8);
    canvas_fill(&window->canvas, box_grown(all, 1), 0, color_of(BLACK, 0.55F));
    draw_card(window, box_grown(inside, PADDING), PANEL, OUTLINE);
    lettering_draw(window->lettering, "Keys", (TextStyle){.size = 18, .color = INK, .bold = true},
                   (Box){inside.x, inside.y, inside.w, LINE});
    for (size_t row = 0; row < rows; row++) {
        Box cap = {inside.x, inside.y + (float)(row + 1) * LINE + 10, 68, LINE - 4};
        canvas_panel(&window->canvas, cap, 5, RAISED, OUTLINE);
        lettering_draw(window->lettering, KEYS[row][0],
                       (TextStyle){.size = 12, .color = INK, .align = ALIGN_CENTRE}, cap);
        lettering_draw(window->lettering, KEYS[row][1], (TextStyle){.size = 14, .color = INK_SOFT},
                       (Box){cap.x + 84, cap.y, inside.w - 84, cap.h});
    }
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
    if (app->focus == CONTROL_SCENE) draw_menu(window, app);
    if (app->help) draw_help(window, app);
}

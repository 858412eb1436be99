#include "viewer/header.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "viewer/theme.h"

enum { NAME_HEIGHT = 24, BADGE_PADDING = 30, BADGE_GAP = 12 };

typedef struct {
    char text[64];
    uint32_t color;
} Badge;

static Badge badge_for(const App *app) {
    const Mirror *mirror = &app->mirror;
    Badge badge = {.color = *mirror->fault ? RED : INK_SOFT};
    snprintf(badge.text, sizeof badge.text, "%s", app_status(app));
    if (!mirror->live) return badge;
    bool running = mirror_state(mirror)->running, late = running && mirror->pace.late;
    badge.color = running && !late ? GREEN : AMBER;
    if (late)
        snprintf(badge.text, sizeof badge.text, "Running late: %.*f of %g Hz", mirror->pace.hz < 10,
                 mirror->pace.hz, mirror->pace.tick_hz);
    return badge;
}

static void draw_heading(Window *window, const App *app) {
    const SceneMessage *scene = mirror_scene(&app->mirror);
    Box box = app->layout.heading;
    Badge badge = badge_for(app);
    TextStyle status = {.size = 12, .color = badge.color};
    float badge_width =
        lettering_measure(window->lettering, badge.text, status, 0).x + BADGE_PADDING;

    float used = lettering_draw(window->lettering, scene && *scene->name ? scene->name : "Carom",
                                (TextStyle){.size = 18, .color = INK, .bold = true},
                                (Box){box.x, box.y, box.w - badge_width - BADGE_GAP, NAME_HEIGHT});
    Box pill = {box.x + used + BADGE_GAP, box.y + 1, badge_width, NAME_HEIGHT - 2};
    canvas_fill(&window->canvas, pill, pill.h / 2, color_of(badge.color, 0.14F));
    canvas_fill(&window->canvas, box_around((Point){pill.x + 11, box_centre(pill).y}, 6, 6), 3,
                color_of(badge.color, 1));
    lettering_draw(window->lettering, badge.text, status, box_moved(pill, 20, 0));

    lettering_draw(window->lettering, scene ? scene->description : "",
                   (TextStyle){.size = 12, .color = INK_SOFT},
                   (Box){box.x, box.y + NAME_HEIGHT + 2, box.w, box.h - NAME_HEIGHT - 2});
}

/* A fixed number of decimals keeps the digits from jumping about; `dt` says how many matter. */
static void write_time(char *out, const Frame *state) {
    double decimals = fmax(ceil(-log10(state->dt)), 1);
    if (decimals <= 6 && fabs(state->t) < pow(10, 9 - decimals))
        snprintf(out, NUMBER_SIZE, "%.*f", (int)decimals, state->t);
    else
        snprintf(out, NUMBER_SIZE, "%.4e", state->t);
}

static void draw_figures(Window *window, const App *app) {
    static const char *const NAMES[LAYOUT_FIGURES] = {"TIME", "TICK", "ENERGY", "HITS"};
    char values[][NUMBER_SIZE] = {"–", "–", "–", "–"};
    const Frame *state = mirror_state(&app->mirror);
    if (state) {
        write_time(values[0], state);
        snprintf(values[1], NUMBER_SIZE, "%.10g", state->tick);
        snprintf(values[2], NUMBER_SIZE, "%.6g", state->energy);
        snprintf(values[3], NUMBER_SIZE, "%.10g", state->hits);
    }
    Box box = app->layout.figures;
    Align align = box.y > app->layout.heading.y ? ALIGN_CENTRE : ALIGN_RIGHT;
    TextStyle name = {.size = 10, .color = INK_SOFT, .align = align};
    TextStyle value = {.size = 16, .color = app->mirror.live ? INK : INK_SOFT, .align = align};
    float width = box.w / (float)app->layout.figure_count;
    for (int i = 0; i < app->layout.figure_count; i++) {
        float x = box.x + width * (float)i;
        lettering_draw(window->lettering, NAMES[i], name, (Box){x, box.y + 2, width, 16});
        lettering_draw(window->lettering, values[i], value, (Box){x, box.y + 18, width, 24});
    }
}

void header_draw(Window *window, const App *app) {
    draw_heading(window, app);
    draw_figures(window, app);
}

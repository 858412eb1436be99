#include "viewer/layout.h"

#include <math.h>

enum {
    MARGIN = 18,
    GAP = 8,
    CONTROL_HEIGHT = 38,
    MENU_ROW_HEIGHT = 32,
    HEADER_HEIGHT = 42,
    FIGURES_WIDTH = 344,
    HEADING_MIN_WIDTH = 300,
};

static const float WIDTHS[CONTROL_COUNT] = {
    [CONTROL_RUN] = 92,     [CONTROL_STEP] = 62,   [CONTROL_RESET] = 66,
    [CONTROL_SHUFFLE] = 98, [CONTROL_N] = 112,     [CONTROL_DT] = 124,
    [CONTROL_SCENE] = 168,  [CONTROL_ARROWS] = 78, [CONTROL_HELP] = CONTROL_HEIGHT,
};

/* Rows break only between these groups, which keeps related controls together. */
static const Control GROUP_ENDS[] = {CONTROL_N, CONTROL_SCENE, CONTROL_COUNT};

static float row_width(int first, int end) {
    float width = -GAP;
    for (int i = first; i < end; i++) width += WIDTHS[i] + GAP;
    return width;
}

static int row_end(int first, float room) {
    int end = first;
    for (int group = 0; end < CONTROL_COUNT; group++) {
        if (end > first && row_width(first, GROUP_ENDS[group]) > room) break;
        if (GROUP_ENDS[group] > first) end = GROUP_ENDS[group];
    }
    return end;
}

/* Sets the controls in centred rows at the bottom, and returns the top of the first. */
static float place_controls(Layout *layout) {
    float width = layout->window.w, y = 0;
    for (int first = 0, end; first < CONTROL_COUNT; first = end, y += CONTROL_HEIGHT + GAP) {
        end = row_end(first, width - 2 * MARGIN);
        float x = floorf((width - row_width(first, end)) / 2);
        for (int i = first; i < end; x += WIDTHS[i++] + GAP)
            layout->controls[i] = (Box){x, y, WIDTHS[i], CONTROL_HEIGHT};
    }
    float top = floorf(layout->window.h) - MARGIN - (y - GAP);
    for (int i = 0; i < CONTROL_COUNT; i++) layout->controls[i].y += top;
    return top;
}

static void place_header(Layout *layout) {
    Box row = {MARGIN, MARGIN - 4, layout->window.w - 2 * MARGIN, HEADER_HEIGHT};
    layout->heading = row;
    if (row.w >= HEADING_MIN_WIDTH + FIGURES_WIDTH) {
        layout->heading.w -= FIGURES_WIDTH + MARGIN;
        layout->figures = (Box){row.x + row.w - FIGURES_WIDTH, row.y, FIGURES_WIDTH, row.h};
    } else {
        layout->figures = box_moved(row, 0, HEADER_HEIGHT + GAP);
    }
}

Layout layout_make(float width, float height) {
    Layout layout = {.window = {0, 0, width, height}};
    place_header(&layout);
    float top = layout.figures.y + layout.figures.h + 12;
    float bottom = place_controls(&layout) - MARGIN;
    layout.stage = (Box){MARGIN, top, width - 2 * MARGIN, bottom - top};
    return layout;
}

Control layout_control_at(const Layout *layout, Point point) {
    for (Control control = 0; control < CONTROL_COUNT; control++) {
        if (box_holds(layout->controls[control], point)) return control;
    }
    return CONTROL_NONE;
}

Box layout_menu_row(const Layout *layout, int row, int rows) {
    Box picker = layout->controls[CONTROL_SCENE];
    float bottom = picker.y - 12;
    float height = fminf(MENU_ROW_HEIGHT, (bottom - MARGIN) / (float)rows);
    return (Box){picker.x + 5, bottom - (float)(rows - row) * height, picker.w - 10, height};
}

TablePlace layout_table(Box stage, double width, double height) {
    float rail = roundf(fminf(fmaxf(fminf(stage.w, stage.h) * 0.05F, 8), 40));
    Box room = box_grown(stage, -rail);
    double scale = fmin(room.w / width, room.h / height);
    Box cloth = box_around(box_centre(room), (float)(width * scale), (float)(height * scale));
    return (TablePlace){cloth, rail, scale};
}

Point layout_project(const TablePlace *place, double x, double y) {
    return (Point){place->cloth.x + (float)(x * place->scale),
                   place->cloth.y + place->cloth.h - (float)(y * place->scale)};
}

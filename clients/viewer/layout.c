#include "viewer/layout.h"

#include <math.h>

enum {
    MARGIN = 18,
    GAP = 8,
    CONTROL_HEIGHT = 38,
    MENU_ROW_HEIGHT = 32,
    HEADER_HEIGHT = 42,
    MENU_GAP = 12,
    FIGURE_WIDTH = 114,
    HEADING_MIN_WIDTH = 300,
};

static const float WIDTHS[CONTROL_COUNT] = {
    [CONTROL_RUN] = 92,     [CONTROL_STEP] = 62,     [CONTROL_RESET] = 66,
    [CONTROL_SHUFFLE] = 98, [CONTROL_N] = 112,       [CONTROL_DT] = 124,
    [CONTROL_SCENE] = 168,  [CONTROL_ARROWS] = 78,   [CONTROL_HELP] = CONTROL_HEIGHT,
    [CONTROL_TABLE] = 150,  [CONTROL_WATCHING] = 96,
};

/* Rows break only between these groups, which keeps related controls together. */
static const Control GROUP_ENDS[] = {CONTROL_N, CONTROL_SCENE, CONTROL_COUNT};

bool layout_offers(Offer offer, Control control) {
    if (control == CONTROL_TABLE) return offer.tables;
    if (control == CONTROL_WATCHING) return offer.watching;
    if (offer.replay && control >= CONTROL_SHUFFLE && control <= CONTROL_SCENE) return false;
    return control > CONTROL_WATCHING || !offer.watching;
}

/* With the gap that follows it. */
static float stride(Offer offer, int control) {
    return layout_offers(offer, control) ? WIDTHS[control] + GAP : 0;
}

static float row_width(Offer offer, int first, int end) {
    float width = -GAP;
    for (int i = first; i < end; i++) width += stride(offer, i);
    return width;
}

static int row_end(Offer offer, int first, float room) {
    int end = first;
    for (int group = 0; end < CONTROL_COUNT; group++) {
        if (end > first && row_width(offer, first, GROUP_ENDS[group]) > room) break;
        if (GROUP_ENDS[group] > first) end = GROUP_ENDS[group];
    }
    return end;
}

/* Sets the controls in centred rows at the bottom, and returns the top of the first. */
static float place_controls(Layout *layout, Offer offer) {
    float width = layout->window.w, y = 0;
    for (int first = CONTROL_RUN, end; first < CONTROL_COUNT; first = end) {
        end = row_end(offer, first, width - 2 * MARGIN);
        float x = floorf((width - row_width(offer, first, end)) / 2);
        for (int i = first; i < end; x += stride(offer, i++)) {
            if (layout_offers(offer, i))
                layout->controls[i] = (Box){x, y, WIDTHS[i], CONTROL_HEIGHT};
        }
        y += CONTROL_HEIGHT + GAP;
    }
    float top = floorf(layout->window.h) - MARGIN - (y - GAP);
    for (int i = CONTROL_RUN; i < CONTROL_COUNT; i++) layout->controls[i].y += top;
    return top;
}

static void place_header(Layout *layout, Offer offer) {
    Box row = {MARGIN, MARGIN - 4, layout->window.w - 2 * MARGIN, HEADER_HEIGHT};
    layout->heading = row;
    if (offer.tables) {
        float width = fminf(WIDTHS[CONTROL_TABLE], floorf(row.w * 0.37F));
        layout->controls[CONTROL_TABLE] = (Box){row.x, row.y + 2, width, CONTROL_HEIGHT};
        layout->heading.x += width + MENU_GAP;
        layout->heading.w -= width + MENU_GAP;
    }
    float width = FIGURE_WIDTH * LAYOUT_FIGURES;
    bool beside = layout->heading.w >= HEADING_MIN_WIDTH + width;
    layout->figures = beside ? (Box){row.x + row.w - width, row.y, width, row.h}
                             : box_moved(row, 0, HEADER_HEIGHT + GAP);
    layout->figure_count = layout->figures.w >= width ? LAYOUT_FIGURES : LAYOUT_FIGURES - 1;
    if (beside) layout->heading.w -= width + MARGIN;
}

Layout layout_make(float width, float height, Offer offer) {
    Layout layout = {.window = {0, 0, width, height}};
    place_header(&layout, offer);
    float top = layout.figures.y + layout.figures.h + 12;
    float bottom = place_controls(&layout, offer) - MARGIN;
    layout.stage = (Box){MARGIN, top, width - 2 * MARGIN, bottom - top};
    return layout;
}

Control layout_control_at(const Layout *layout, Point point) {
    for (Control control = 0; control < CONTROL_COUNT; control++) {
        Box box = layout->controls[control];
        if (box.w > 0 && box_holds(box, point)) return control;
    }
    return CONTROL_NONE;
}

int layout_menu_rows(const Layout *layout, Control picker, int count) {
    Box box = layout->controls[picker];
    float room = picker == CONTROL_TABLE ? layout->window.h - box.y - box.h : box.y;
    return (int)fminf((float)count, fmaxf((room - MENU_GAP - MARGIN) / MENU_ROW_HEIGHT, 1));
}

Box layout_menu_row(const Layout *layout, Control picker, int row, int rows) {
    Box box = layout->controls[picker];
    bool down = picker == CONTROL_TABLE;
    float top = down ? box.y + box.h + MENU_GAP : box.y - MENU_GAP - (float)rows * MENU_ROW_HEIGHT;
    return (Box){box.x + 5, top + (float)row * MENU_ROW_HEIGHT, down ? 2 * box.w : box.w - 10,
                 MENU_ROW_HEIGHT};
}

TablePlace layout_table(Box stage, Extent extent) {
    float rail = roundf(fminf(fmaxf(fminf(stage.w, stage.h) * 0.05F, 8), 40));
    return layout_fit(stage, rail, extent);
}

TablePlace layout_fit(Box stage, float rail, Extent extent) {
    if (extent.rail > 0) rail = 0;
    Box room = box_grown(stage, -rail);
    double scale = fmin(room.w / (extent.width + 2 * extent.rail),
                        room.h / (extent.height + 2 * extent.rail + extent.tray.room));
    Box cloth =
        box_around(box_centre(room), (float)(extent.width * scale), (float)(extent.height * scale));
    return (TablePlace){box_moved(cloth, 0, (float)(-extent.tray.room * scale / 2)),
                        rail + (float)(extent.rail * scale), scale};
}

Point layout_project(const TablePlace *place, double x, double y) {
    return (Point){place->cloth.x + (float)(x * place->scale),
                   place->cloth.y + place->cloth.h - (float)(y * place->scale)};
}

#include "lib/table_outline.h"

#include <math.h>

#include "base/memory.h"

static bool read_numbers(const cJSON *row, double *cells, size_t count) {
    const cJSON *cell = cJSON_IsArray(row) ? row->child : NULL;
    for (size_t i = 0; i < count; i++, cell = cell->next) {
        if (!cell || !cJSON_IsNumber(cell) || !isfinite(cell->valuedouble)) return false;
        cells[i] = cell->valuedouble;
    }
    return true;
}

/* Negative inside the rectangle. */
static double overhang(double x, double y, double width, double height) {
    return fmax(fmax(-x, x - width), fmax(-y, y - height));
}

static bool read_noses(const cJSON *list, double width, double height, TableOutline *outline) {
    if (!cJSON_IsArray(list)) return false;
    for (const cJSON *row = list->child; row; row = row->next) {
        double cells[4];
        if (outline->nose_count == TABLE_MAX_NOSES || !read_numbers(row, cells, COUNT_OF(cells)))
            return false;
        Nose nose = {cells[0], cells[1], cells[2], cells[3]};
        if (nose.x0 == nose.x1 && nose.y0 == nose.y1) return false;
        outline->noses[outline->nose_count++] = nose;
        outline->jaw_depth = fmax(outline->jaw_depth, overhang(nose.x0, nose.y0, width, height));
        outline->jaw_depth = fmax(outline->jaw_depth, overhang(nose.x1, nose.y1, width, height));
    }
    return outline->nose_count > 0;
}

static bool read_holes(const cJSON *list, double width, double height, TableOutline *outline) {
    if (!cJSON_IsArray(list)) return !list;
    for (const cJSON *row = list->child; row; row = row->next) {
        double cells[3];
        if (outline->hole_count == TABLE_MAX_POCKETS || !read_numbers(row, cells, COUNT_OF(cells)))
            return false;
        Hole hole = {cells[0], cells[1], cells[2]};
        if (hole.radius <= 0) return false;
        outline->holes[outline->hole_count++] = hole;
        outline->reach =
            fmax(outline->reach, overhang(hole.x, hole.y, width, height) + hole.radius);
    }
    return true;
}

TableOutline table_outline_read(const cJSON *json, double width, double height) {
    TableOutline outline = {0};
    bool sound = read_noses(json_get(json, "cushions"), width, height, &outline) &&
                 read_holes(json_get(json, "pockets"), width, height, &outline) &&
                 (outline.hole_count == 0 || outline.nose_count % 3 == 0) &&
                 fmax(outline.jaw_depth, outline.reach) <= fmin(width, height);
    return sound ? outline : (TableOutline){0};
}

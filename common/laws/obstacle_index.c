#include "laws/obstacle_index.h"

#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

/* A level's lists may hold this many entries, plus these for each cell and each part. If they would
 * need more, as when many long segments cross, square blocks of cells share their lists. */
enum { SPARE_ENTRIES = 65536, ENTRIES_PER_CELL = 4, ENTRIES_PER_PART = 16 };
enum { PADDING = 4 };

typedef struct {
    uint32_t block, part;
} Entry;

/* The lists of one level while they are being found. */
typedef struct {
    GridLayout layout;
    double reach;
    uint32_t cells_per_side; /* The side of a block. */
    uint32_t columns, rows;  /* These count blocks. */
    Buffer entries;
} Listing;

/* The blocks from the first column and row up to, but not including, the end ones. */
typedef struct {
    uint32_t column, row, end_column, end_row;
} BlockRange;

/* Halves the range until it is out of the part's reach or is a single block. */
static void list_part(Listing *listing, const Part *part, uint32_t index, BlockRange range) {
    double width = listing->layout.cell_width * listing->cells_per_side;
    double height = listing->layout.cell_height * listing->cells_per_side;
    Rect area = {range.column * width, range.row * height, range.end_column * width,
                 range.end_row * height};
    if (!rects_overlap(rect_grow(area, listing->reach), part->bounds)) return;
    Vec2 half = {(area.right - area.left) / 2, (area.top - area.bottom) / 2};
    Vec2 middle = part_offset(part, area.left + half.x, area.bottom + half.y);
    if (part_distance(part, middle) > listing->reach + sqrt(dot(half, half))) return;

    uint32_t columns = range.end_column - range.column, rows = range.end_row - range.row;
    if (columns == 1 && rows == 1) {
        Entry entry = {range.row * listing->columns + range.column, index};
        buffer_add(&listing->entries, &entry, sizeof entry);
        return;
    }
    BlockRange first = range, second = range;
    if (columns > rows) {
        first.end_column = second.column = range.column + columns / 2;
    } else {
        first.end_row = second.row = range.row + rows / 2;
    }
    list_part(listing, part, index, first);
    list_part(listing, part, index, second);
}

/* Returns false if blocks of this size need too many entries. */
static bool try_listing(Listing *listing, const Parts *parts, uint32_t cells_per_side) {
    const GridLayout *layout = &listing->layout;
    size_t limit = SPARE_ENTRIES + (size_t)ENTRIES_PER_CELL * layout->columns * layout->rows +
                   (size_t)ENTRIES_PER_PART * parts->count;
    listing->cells_per_side = cells_per_side;
    listing->columns = (layout->columns - 1) / cells_per_side + 1;
    listing->rows = (layout->rows - 1) / cells_per_side + 1;
    buffer_clear(&listing->entries);
    for (uint32_t i = 0; i < parts->count; i++) {
        list_part(listing, &parts->items[i], i,
                  (BlockRange){0, 0, listing->columns, listing->rows});
        if (listing->entries.size / sizeof(Entry) > limit) return false;
    }
    return true;
}

/* Sorts the entries by block on to the end of the index's `stored` parts, and returns the new
 * number of those. */
static uint32_t store_listing(PartIndex *index, uint32_t stored, const Listing *listing) {
    const Entry *entries = (const void *)listing->entries.data;
    size_t count = listing->entries.size / sizeof(Entry);
    index->parts = memory_resize(index->parts, stored + count + PADDING, sizeof *index->parts);
    memset(index->parts + stored + count, 0, PADDING * sizeof *index->parts);
    uint32_t blocks = listing->columns * listing->rows;
    PartList *lists = memory_zeroed(blocks, sizeof *lists);
    for (size_t i = 0; i < count; i++) lists[entries[i].block].count++;
    for (uint32_t block = 0; block < blocks; block++) {
        uint32_t first = stored;
        stored += lists[block].count;
        lists[block] = (PartList){first, 0};
    }
    for (size_t i = 0; i < count; i++) {
        PartList *list = &lists[entries[i].block];
        index->parts[list->first + list->count++] = entries[i].part;
    }

    const GridLayout *layout = &listing->layout;
    uint32_t side = listing->cells_per_side;
    for (uint32_t row = 0; row < layout->rows; row++) {
        for (uint32_t column = 0; column < layout->columns; column++) {
            index->lists[layout->first_cell + row * layout->columns + column] =
                lists[row / side * listing->columns + column / side];
        }
    }
    free(lists);
    return stored;
}

static BoundingCircle bounding_circle(const Part *part) {
    if (part->kind != PART_FLAT)
        return (BoundingCircle){part->center.x, part->center.y, part->radius};
    double half = part->length / 2;
    return (BoundingCircle){part->center.x + half * part->first.x,
                            part->center.y + half * part->first.y, half};
}

PartIndex *part_index_create(const Parts *parts, const Grid *grid, double slack) {
    GridLayout layouts[SIZE_CLASSES];
    int levels = grid_layouts(grid, layouts);
    PartIndex *index = NEW(PartIndex);
    if (levels == 0) return index;
    const GridLayout *last = &layouts[levels - 1];
    index->lists = memory_zeroed(last->first_cell + last->columns * last->rows, sizeof(PartList));
    index->circles = memory_zeroed(parts->count, sizeof(BoundingCircle));
    for (uint32_t i = 0; i < parts->count; i++)
        index->circles[i] = bounding_circle(&parts->items[i]);
    uint32_t stored = 0;
    for (const GridLayout *layout = layouts; layout <= last; layout++) {
        Listing listing = {*layout, .reach = part_reach(layout->radius, slack)};
        uint32_t cells_per_side = 1;
        while (!try_listing(&listing, parts, cells_per_side)) cells_per_side *= 2;
        stored = store_listing(index, stored, &listing);
        buffer_free(&listing.entries);
    }
    return index;
}

void part_index_destroy(PartIndex *index) {
    if (!index) return;
    free(index->lists);
    free(index->parts);
    free(index->circles);
    free(index);
}

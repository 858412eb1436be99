#include "recipe.h"

#include <math.h>

enum { MAX_LISTED = 20, MAX_RANDOM = 24, BYTES_PER_BALL = 8 };

#define PICK(input, ...)                                                                           \
    pick(input, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static double pick(Input *input, const double *choices, size_t count) {
    return choices[input_byte(input) % count];
}

typedef struct {
    bool cloth;
    double radius, speed, width, height;
    double x, y, row_height; /* Where the next listed ball goes. */
} Layout;

static void write_cloth(Input *input, const Layout *layout, Buffer *out) {
    bool roomy = layout->width >= 14 * layout->radius && layout->height >= 8 * layout->radius;
    buffer_add_bool(out, ",\"model\":\"cloth\",\"pockets\":", input_byte(input) % 2 && roomy);
    buffer_add_number(out, ",\"slide_friction\":", PICK(input, 0.2, 0, 0.003, 1, 10));
    buffer_add_number(out, ",\"roll_friction\":", PICK(input, 0.01, 0, 0.003, 1, 10));
    buffer_add_number(out, ",\"wall_friction\":", PICK(input, 0.2, 0, 1, 10));
    buffer_add_number(out, ",\"spin_decay\":", PICK(input, 10.9, 0, 0.01, 1e6));
    double friction = PICK(input, -1, 0, 0.06, 10);
    if (friction >= 0) buffer_add_number(out, ",\"ball_friction\":", friction);
}

static double component(Input *input) {
    return PICK(input, 0, 1, -1, 0, 2, -2, 0.5, -0.7, 0.3, 1e-9, -1e-9, 1e-17, 40, -900);
}

/* Balls go side by side in rows. Says whether there was room for this one. */
static bool write_ball(Input *input, Layout *layout, const char *before, Buffer *out) {
    double radius = layout->radius * PICK(input, 1, 1, 1, 1, 0.5, 2, 0.3, 4, 0.01, 17);
    double gap = radius * PICK(input, 0, 0, 1e-12, 1e-9, 1e-6, 1e-3, 0.5, 2, 7, 30);
    if (layout->x + gap + 2 * radius > layout->width) {
        layout->x = 0;
        layout->y += layout->row_height;
        layout->row_height = 0;
    }
    double lift = radius * PICK(input, 0, 0, 0, 1e-9, 0.5, 1, 2, 5);
    double x = layout->x + gap + radius, y = layout->y + lift + radius;
    if (x + radius > layout->width || y + radius > layout->height) return false;
    layout->x = x + radius;
    layout->row_height = fmax(layout->row_height, lift + 2 * radius);
    buffer_add_text(out, before);
    buffer_add_number(out, "{\"x\":", x);
    buffer_add_number(out, ",\"y\":", y);
    buffer_add_number(out, ",\"radius\":", radius);
    buffer_add_number(out, ",\"mass\":", PICK(input, 1, 1, 1, 3, 0.1, 100, 1e-6, 1e6, 1e-30, 1e30));
    buffer_add_number(out, ",\"vx\":", layout->speed * component(input));
    buffer_add_number(out, ",\"vy\":", layout->speed * component(input));
    static const char *const SPINS[] = {",\"wx\":", ",\"wy\":", ",\"wz\":"};
    for (size_t i = 0; layout->cloth && i < COUNT_OF(SPINS); i++)
        buffer_add_number(out, SPINS[i], layout->speed / radius * component(input));
    buffer_add_text(out, "}");
    return true;
}

void recipe_write(Input input, Buffer *out) {
    Layout layout = {.cloth = input_byte(&input) % 2};
    layout.radius = PICK(&input, 0.028575, 1, 0.125, 25, 1e-6, 1e4);
    layout.speed = layout.radius * PICK(&input, 32, 1, 256, 1e-3, 1e4, 1e-9);
    layout.width = layout.radius * PICK(&input, 88, 16, 8, 2, 4.000001, 30, 1000, 1e6);
    layout.height = layout.radius * PICK(&input, 44, 16, 8, 2, 2.000001, 3.9, 1000, 1e6);
    double crossing = fmax(layout.width, layout.height) / layout.speed;
    buffer_add_number(out, "{\"radius\":", layout.radius);
    buffer_add_number(out, ",\"width\":", layout.width);
    buffer_add_number(out, ",\"height\":", layout.height);
    buffer_add_number(out, ",\"dt\":", crossing * PICK(&input, 0.125, 1, 0.01, 1e-5, 30));
    buffer_add_number(out, ",\"temperature\":", layout.speed * layout.speed);
    buffer_add_number(out, ",\"restitution\":", PICK(&input, 1, 0.95, 0.5, 0.05, 0));
    buffer_add_number(out, ",\"wall_restitution\":", PICK(&input, 1, 0.85, 0.5, 0.05, 0));
    buffer_add_count(out, ",\"seed\":", input_byte(&input));
    if (layout.cloth) write_cloth(&input, &layout, out);
    uint64_t random = input_byte(&input) % (2 * MAX_RANDOM), listed = 0;
    buffer_add_text(out, ",\"balls\":[");
    while (listed < MAX_LISTED && input.left >= BYTES_PER_BALL)
        listed += write_ball(&input, &layout, listed > 0 ? "," : "", out);
    buffer_add_count(out, "],\"n\":", listed + (random < MAX_RANDOM ? random : 0));
    buffer_add_text(out, "}");
}

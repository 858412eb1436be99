#include "recipe.h"

#include <math.h>
#include <string.h>

#include "physics/experiment.h"

enum { MAX_LISTED = 20, MAX_RANDOM = 24, BYTES_PER_BALL = 8, MOST_OBSTACLES = 5, MOST_GROUPS = 3 };

#define PICK(input, ...)                                                                           \
    pick(input, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static double pick(Input *input, const double *choices, size_t count) {
    return choices[input_byte(input) % count];
}

typedef struct {
    bool cloth, experiment;
    bool periodic_x;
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

/* A place along a side, which is often a whole number of radii from an end, or very near one. */
static double place_along(Input *input, const Layout *layout, double side) {
    double radii = PICK(input, 0, 0, 2, 4, 6, 1, 3, 2.000001, 4.1, -2, -4);
    double place = side * PICK(input, 0.5, 0, 1, 0.25, 0.75, 0.9) + radii * layout->radius;
    return fmin(fmax(place, 0), side);
}

static void write_point(Input *input, const Layout *layout, const char *before, Buffer *out) {
    buffer_add_number(out, before, place_along(input, layout, layout->width));
    buffer_add_number(out, ",", place_along(input, layout, layout->height));
    buffer_add_text(out, "]");
}

static void write_obstacle(Input *input, const Layout *layout, Buffer *out) {
    uint8_t kind = input_byte(input);
    buffer_add_bool(out, "{\"open\":", kind >= 240);
    if (kind % 3 == OBSTACLE_SEGMENT) {
        write_point(input, layout, ",\"from\":[", out);
        write_point(input, layout, ",\"to\":[", out);
    } else {
        write_point(input, layout, ",\"center\":[", out);
        buffer_add_number(out, ",\"radius\":",
                          layout->radius * PICK(input, 2, 1, 4, 1.0005, 1.01, 0.5, 1e-3, 7, 20));
    }
    if (kind % 3 == OBSTACLE_ARC) {
        buffer_add_number(out, ",\"angles\":[", PICK(input, 0, 180, -90, 90, 45, 300, 359.999));
        buffer_add_number(out, ",", PICK(input, 360, 180, 90, 270, 60, 0.001, 181));
        buffer_add_text(out, "]");
    }
    buffer_add_text(out, "}");
}

static void write_groups(Input *input, const Layout *layout, int count, Buffer *out) {
    for (int i = 0; i < count; i++) {
        buffer_add_text(out, i == 0 ? ",\"groups\":[" : ",");
        buffer_add_number(out, "{\"n\":", PICK(input, 4, 1, 9, 0, 2));
        buffer_add_number(out, ",\"radius\":", layout->radius * PICK(input, 1, 0.5, 2, 0.01));
        buffer_add_number(out, ",\"mass\":", PICK(input, 1, 10, 1e-6, 1e6));
        buffer_add_number(
            out, ",\"temperature\":", layout->speed * layout->speed * PICK(input, 1, 0, 100));
        if (input_byte(input) % 2) {
            buffer_add_number(out, ",\"region\":[0,", layout->height / 2);
            buffer_add_number(out, ",", layout->width * PICK(input, 1, 0.5));
            buffer_add_number(out, ",", layout->height);
            buffer_add_text(out, "]");
        }
        buffer_add_text(out, i + 1 < count ? "}" : "}]");
    }
}

/* Says whether the scene has groups. It leaves out the pairs of features that are refused. */
static bool write_experiment(Input *input, Layout *layout, Buffer *out) {
    static const char *const JOINED[] = {"", "", "", "x", "y", "xy"};
    const char *joined = JOINED[input_byte(input) % COUNT_OF(JOINED)];
    layout->periodic_x = joined[0] == 'x';
    if (joined[0]) {
        buffer_add_text(out, ",\"periodic\":\"");
        buffer_add_text(out, joined);
        buffer_add_text(out, "\"");
    }
    double energy = layout->speed * layout->speed;
    double gravity = energy / layout->height * PICK(input, 0, 1, 0, 30, 1e-9, 1e4);
    buffer_add_number(out, ",\"gravity\":", strchr(joined, 'y') ? 0 : gravity);
    double temperature = energy * PICK(input, -1, -1, -1, -1, 1, 1e-6, 1e4);
    if (temperature > 0 && strlen(joined) < 2)
        buffer_add_number(out, ",\"wall_temperature\":", temperature);
    buffer_add_text(out, ",\"obstacles\":[");
    for (int left = input_byte(input) % (MOST_OBSTACLES + 1); left > 0; left--) {
        write_obstacle(input, layout, out);
        if (left > 1) buffer_add_text(out, ",");
    }
    buffer_add_text(out, "]");
    int groups = input_byte(input) % (2 * MOST_GROUPS + 1) - MOST_GROUPS;
    write_groups(input, layout, groups, out);
    return groups > 0;
}

static void write_stroke(uint8_t choice, const Layout *layout, Buffer *out) {
    static const double WIDTHS[] = {0.5, 2, 0.05, 0.999999, 1000};
    static const double SPEEDS[] = {1, 0.1, 30, 1e-6, 1e4};
    if (!layout->experiment || layout->periodic_x || choice % 2 == 0) return;
    buffer_add_number(out, "\n{\"cmd\":\"piston\",\"width\":", layout->width * WIDTHS[choice % 5]);
    buffer_add_number(out, ",\"speed\":", layout->speed * SPEEDS[choice / 5 % 5]);
    buffer_add_text(out, "}");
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
    uint8_t kind = input_byte(&input) % 4;
    Layout layout = {.cloth = kind == 1, .experiment = kind > 1};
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
    bool has_groups = layout.experiment && write_experiment(&input, &layout, out);
    uint8_t stroke = layout.experiment ? input_byte(&input) : 0;
    uint64_t random = input_byte(&input) % (2 * MAX_RANDOM), listed = 0;
    buffer_add_text(out, ",\"balls\":[");
    while (listed < MAX_LISTED && input.left >= BYTES_PER_BALL)
        listed += write_ball(&input, &layout, listed > 0 ? "," : "", out);
    buffer_add_text(out, "]");
    if (!has_groups) buffer_add_count(out, ",\"n\":", listed + (random < MAX_RANDOM ? random : 0));
    buffer_add_text(out, "}");
    write_stroke(stroke, &layout, out);
}

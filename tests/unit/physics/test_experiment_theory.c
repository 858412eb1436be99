/* Experiments against results from theory. Each is given as a scene and commands, as a user would
 * give it, and measured from the sampled balls. The long run has several seeds at full length. */
#include "support/tables.h"

#include <stdio.h>

#include "base/buffer.h"
#include "physics/scalar.h"

enum { BALLS = 400, SAMPLES = 1000, LONG_SEEDS = 6, MAX_FIGURES = 3 };

/* The quick run is this share of the full length. */
static double length_share(void) { return testing_long() ? 1 : 0.25; }

/* A figure that an experiment measures. `tolerance` is a share of `expected`, for the full length.
 * The error of a time average falls as the square root of the time, so a shorter run is allowed
 * that much more. */
typedef struct {
    const char *name;
    double expected, tolerance;
} Figure;

/* Runs one seed, and fills in a value for each of its figures. */
typedef void Experiment(const void *settings, uint32_t seed, double values[MAX_FIGURES]);

static void check_figures(Experiment *run, const void *settings, const Figure *figures, int count) {
    uint32_t seeds = testing_long() ? LONG_SEEDS : 1;
    double values[LONG_SEEDS][MAX_FIGURES];
    for (uint32_t i = 0; i < seeds; i++) run(settings, i + 1, values[i]);
    for (int k = 0; k < count; k++) {
        double tolerance = figures[k].tolerance / sqrt(length_share()) * figures[k].expected;
        double mean = 0, least = INFINITY, most = -INFINITY;
        for (uint32_t i = 0; i < seeds; i++) {
            mean += values[i][k] / seeds;
            least = fmin(least, values[i][k]);
            most = fmax(most, values[i][k]);
        }
        print_message("%s: %.5g", figures[k].name, mean);
        if (seeds > 1) print_message(" (%.5g to %.5g)", least, most);
        print_message(", expected %.5g within %.2g\n", figures[k].expected, tolerance);
        for (uint32_t i = 0; i < seeds; i++)
            assert_near(values[i][k], figures[k].expected, tolerance);
    }
}

static void check_figure(Experiment *run, const void *settings, Figure figure) {
    check_figures(run, settings, &figure, 1);
}

/* Fails unless two energies agree to rounding, which does not depend on the run's length. */
static void check_balance(const char *name, double actual, double expected) {
    print_message("%s: kept to %.1g\n", name, fabs(actual / expected - 1));
    assert_near(actual, expected, 1e-10 * fabs(expected));
}

/* A table whose experiment lasts SAMPLES ticks. `duration` is its full length. */
static Table *start(const char *keys, uint32_t seed, double duration) {
    Buffer text = {0};
    buffer_add_count(&text, "{'seed':", seed);
    buffer_add_number(&text, ",'dt':", duration * length_share() / SAMPLES);
    buffer_add_text(&text, ",");
    buffer_add_text(&text, keys);
    buffer_add_text(&text, "}");
    Table *table = make_table(text.data);
    buffer_free(&text);
    assert_int_equal(table->setup->law->version, 2);
    return table;
}

static void run_to(Table *table, uint64_t tick) {
    while (table->status.tick < tick) {
        table_tick(table, WORLD_NO_LIMIT);
        assert_false(table->stuck);
    }
}

/* Means over balls. The temperature is the mean kinetic energy. */
typedef struct {
    double temperature, y;
    double half_temperature[2]; /* Of the lower half of the ids, and of the upper half. */
    double share_beyond_50;     /* The share of the balls whose x is above 50. */
} Means;

static void add_means(const Table *table, double weight, Means *means) {
    State *state = table_state(table);
    uint32_t count = state->status.count;
    for (uint32_t id = 0; id < count; id++) {
        BallSample at = state->balls[id];
        double energy = setup_ball(state->setup, id).def.mass * (square(at.vx) + square(at.vy)) / 2;
        means->temperature += weight / count * energy;
        means->half_temperature[2 * id / count] += 2 * weight / count * energy;
        means->y += weight / count * at.y;
        means->share_beyond_50 += weight / count * (at.x > 50);
    }
    state_release(state);
}

static Means present_means(const Table *table) {
    Means means = {0};
    add_means(table, 1, &means);
    return means;
}

/* Runs to the end, and averages over the ticks after `skipped`. */
static Means average(Table *table, uint64_t skipped) {
    Means means = {0};
    for (uint64_t tick = skipped + 1; tick <= SAMPLES; tick++) {
        run_to(table, tick);
        add_means(table, 1.0 / (double)(SAMPLES - skipped), &means);
    }
    return means;
}

#define ATMOSPHERE "'width':40,'height':60,'n':400,'radius':0.05,'temperature':1,'gravity':0.1"
static const double ATMOSPHERE_GRAVITY = 0.1, ATMOSPHERE_RADIUS = 0.05;

/* The mean height of points whose density falls as exp(-y / h), between the floor and the top. */
static double barometric_height(double temperature) {
    double h = temperature / ATMOSPHERE_GRAVITY, room = 60 - 2 * ATMOSPHERE_RADIUS;
    return h - room / expm1(room / h);
}

static double energy_in_atmosphere(const Table *table) {
    Means means = present_means(table);
    return BALLS * (means.temperature + ATMOSPHERE_GRAVITY * means.y);
}

static void run_atmosphere(const void *settings, uint32_t seed, double values[MAX_FIGURES]) {
    (void)settings;
    Table *table = start(ATMOSPHERE, seed, 2000);
    double energy = energy_in_atmosphere(table);
    Means means = average(table, SAMPLES / 4);
    values[0] = (means.y - ATMOSPHERE_RADIUS) / barometric_height(means.temperature);
    check_balance("energy", energy_in_atmosphere(table), energy);
    table_destroy(table);
}

TEST(a_gas_under_gravity_follows_the_barometric_law) {
    check_figure(run_atmosphere, NULL, (Figure){"mean height over that of the law", 1, 0.03});
}

/* The gas starts near its final height, since it takes longer than a quick run to lose the energy
 * of a fall from all over the box. */
static void run_heated_atmosphere(const void *settings, uint32_t seed, double values[MAX_FIGURES]) {
    (void)settings;
    Table *table = start(testing_long() ? ATMOSPHERE ",'wall_temperature':1"
                                        : "'width':40,'height':60,'radius':0.05,'gravity':0.1,"
                                          "'wall_temperature':1,'groups':[{'n':400,"
                                          "'temperature':1,'region':[0,0,40,20]}]",
                         seed, 2000);
    double energy = energy_in_atmosphere(table);
    values[0] = average(table, SAMPLES / 4).y;
    check_balance("energy less heat",
                  energy_in_atmosphere(table) - world_stats(table->world).wall_heat, energy);
    table_destroy(table);
}

TEST(thermal_walls_set_the_height_of_an_atmosphere) {
    const double excluded_area = 0.07; /* Disks of this size stand that much higher than points. */
    double height = ATMOSPHERE_RADIUS + barometric_height(1) + excluded_area;
    check_figure(run_heated_atmosphere, NULL, (Figure){"mean height", height, 0.03});
}

typedef struct {
    double from, to;
} Widths;

/* A quick run has a faster piston, which is still under a thirtieth of the speed of sound. */
static void run_slow_stroke(const void *settings, uint32_t seed, double values[MAX_FIGURES]) {
    const Widths *widths = settings;
    char text[160];
    snprintf(text, sizeof text,
             "'width':%g,'height':50,'radius':0.25,'groups':[{'n':400,'temperature':1}]",
             widths->from);
    Table *table = start(text, seed, 5010);
    double before = present_means(table).temperature;
    snprintf(text, sizeof text, "{'cmd':'piston','width':%g,'speed':%g}", widths->to,
             0.01 / length_share());
    execute(table, text);
    run_to(table, SAMPLES);
    PistonSample piston = world_piston(table->world, table->status.t);
    assert_exactly(piston.width, widths->to);
    assert_int_equal(piston.mode, PISTON_STILL);
    double after = present_means(table).temperature;
    values[0] = after / before;
    check_balance("the gain against the piston's work", BALLS * (after - before),
                  world_stats(table->world).piston_work);
    table_destroy(table);
}

/* Along an adiabat d ln T = Z d ln(density), with Z from the second and third virial coefficients.
 */
static double adiabatic_ratio(Widths widths) {
    double area = BALLS * M_PI * square(0.25);
    double from = area / (50 * widths.from), to = area / (50 * widths.to);
    return (widths.from - 0.5) / (widths.to - 0.5) *
           exp(2 * (to - from) + 1.564 * (square(to) - square(from)));
}

TEST(slow_compression_is_adiabatic) {
    Widths widths = {100, 50};
    check_figure(run_slow_stroke, &widths, (Figure){"T grows by", adiabatic_ratio(widths), 0.01});
}

TEST(slow_expansion_is_adiabatic) {
    Widths widths = {50, 100};
    check_figure(run_slow_stroke, &widths, (Figure){"T falls to", adiabatic_ratio(widths), 0.01});
}

static void run_free_expansion(const void *settings, uint32_t seed, double values[MAX_FIGURES]) {
    (void)settings;
    Table *table = start(
        "'width':50,'height':50,'radius':0.25,'groups':[{'n':400,'temperature':1}]", seed, 1000);
    execute(table, "{'cmd':'piston','width':100,'speed':1000}");
    values[0] = average(table, SAMPLES / 2).share_beyond_50;
    check_balance("temperature", present_means(table).temperature, 1);
    table_destroy(table);
}

TEST(free_expansion_keeps_the_temperature) {
    check_figure(run_free_expansion, NULL, (Figure){"share in the new half", 0.5, 0.1});
}

typedef struct {
    const char *keys;
    double duration;
} Run;

static void run_thermostat(const void *settings, uint32_t seed, double values[MAX_FIGURES]) {
    const Run *run = settings;
    Table *table = start(run->keys, seed, run->duration);
    double before = present_means(table).temperature;
    values[0] = average(table, SAMPLES / 4).temperature;
    check_balance("energy against heat",
                  before * table->status.count + world_stats(table->world).wall_heat,
                  present_means(table).temperature * table->status.count);
    table_destroy(table);
}

/* A wall that drew the speed away from it as one Gaussian would give two thirds of this. */
TEST(a_gas_takes_the_temperature_of_the_walls) {
    Run run = {"'width':50,'height':50,'n':400,'radius':0.25,'temperature':0.5,"
               "'wall_temperature':2",
               2000};
    check_figure(run_thermostat, &run, (Figure){"temperature", 2, 0.04});
}

/* One ball's energy varies as much as its mean, so it needs far more samples than a gas. */
static void run_lone_ball(const void *settings, uint32_t seed, double values[MAX_FIGURES]) {
    (void)settings;
    enum { REPEATS = 100 };
    Table *table = start("'width':1,'height':1,'n':1,'radius':0.05,'mass':3,'temperature':1,"
                         "'wall_temperature':2",
                         seed, 50000.0 / REPEATS);
    const uint64_t last = (uint64_t)REPEATS * SAMPLES, skipped = last / 4;
    Means means = {0};
    for (uint64_t tick = skipped + 1; tick <= last; tick++) {
        run_to(table, tick);
        add_means(table, 1.0 / (double)(last - skipped), &means);
    }
    values[0] = means.temperature;
    table_destroy(table);
}

TEST(so_does_a_lone_ball) { check_figure(run_lone_ball, NULL, (Figure){"temperature", 2, 0.05}); }

static void run_mixture(const void *settings, uint32_t seed, double values[MAX_FIGURES]) {
    (void)settings;
    Table *table = start("'width':50,'height':50,'radius':0.5,'groups':["
                         "{'n':200,'mass':1,'temperature':2},{'n':200,'mass':10,'temperature':0}]",
                         seed, 2000);
    assert_exactly(present_means(table).half_temperature[1], 0);
    Means means = average(table, SAMPLES / 4);
    values[0] = means.half_temperature[1] / means.half_temperature[0];
    table_destroy(table);
}

TEST(light_and_heavy_balls_share_energy_equally) {
    check_figure(run_mixture, NULL, (Figure){"heavy T over light T", 1, 0.05});
}

typedef struct {
    double cover, duration, compressibility, tolerance;
} Bulk;

static void run_bulk(const void *settings, uint32_t seed, double values[MAX_FIGURES]) {
    const Bulk *bulk = settings;
    const double radius = 0.5, side = sqrt(BALLS * M_PI * square(radius) / bulk->cover);
    char keys[160];
    snprintf(keys, sizeof keys,
             "'width':%.17g,'height':%.17g,'periodic':'xy','radius':0.5,"
             "'groups':[{'n':400,'temperature':1}]",
             side, side);
    Table *table = start(keys, seed, bulk->duration);
    run_to(table, SAMPLES / 5);
    WorldStats before = world_stats(table->world);
    double t = table->status.t;
    run_to(table, SAMPLES);
    WorldStats after = world_stats(table->world);
    t = table->status.t - t;
    assert_int_equal(after.wall_hits, 0);
    values[0] = 1 + (after.virial - before.virial) / (2 * BALLS * t);
    values[1] =
        1 + radius * sqrt(M_PI) * (double)(after.collisions - before.collisions) / (BALLS * t);
    table_destroy(table);
}

/* The values are from the equation of state of Kolafa and Rottner. */
TEST(a_periodic_box_has_the_pressure_of_the_bulk) {
    static const Bulk BULKS[] = {
        {0.1, 1000, 1.236144, 0.005}, {0.3, 300, 2.063261, 0.01}, {0.5, 120, 4.106364, 0.01}};
    for (const Bulk *bulk = BULKS; bulk < BULKS + COUNT_OF(BULKS); bulk++) {
        const Figure figures[] = {{"Z from the virial", bulk->compressibility, bulk->tolerance},
                                  {"Z from the count", bulk->compressibility, bulk->tolerance}};
        check_figures(run_bulk, bulk, figures, COUNT_OF(figures));
    }
}

/* The ball has speed 1, and starts at (0.7, 0.8) in a direction that depends on the seed. */
static void run_billiard(const void *settings, uint32_t seed, double values[MAX_FIGURES]) {
    char keys[640];
    snprintf(keys, sizeof keys,
             "%s,'radius':0.05,'balls':[{'x':0.7,'y':0.8,'vx':%.17g,'vy':%.17g}]",
             (const char *)settings, cos(seed), sin(seed));
    Table *table = start(keys, seed, 100000);
    run_to(table, SAMPLES);
    values[0] = table->status.t / (double)world_stats(table->world).wall_hits;
    check_balance("energy", present_means(table).temperature, 0.5);
    table_destroy(table);
}

/* In any ergodic billiard the mean free path is pi times the area over the perimeter. Both are
 * those of the region that the ball's centre can reach. */
static void check_free_path(const char *keys, double area, double perimeter, double tolerance) {
    check_figure(run_billiard, keys, (Figure){"path a hit", M_PI * area / perimeter, tolerance});
}

#define SINAI "'width':1,'height':1,'obstacles':[{'center':[0.5,0.5],'radius':0.2}]"

TEST(a_sinai_billiard_has_its_mean_free_path) {
    check_free_path(SINAI, square(0.9) - M_PI * square(0.25), 4 * 0.9 + 2 * M_PI * 0.25, 0.01);
}

TEST(so_does_a_periodic_one) {
    check_free_path(SINAI ",'periodic':'xy'", 1 - M_PI * square(0.25), 2 * M_PI * 0.25, 0.04);
}

TEST(so_does_a_stadium) {
    check_free_path("'width':2,'height':1,'obstacles':["
                    "{'from':[0.6,0.1],'to':[1.4,0.1]},{'from':[0.6,0.9],'to':[1.4,0.9]},"
                    "{'center':[0.6,0.5],'radius':0.4,'angles':[90,270]},"
                    "{'center':[1.4,0.5],'radius':0.4,'angles':[-90,90]}]",
                    0.8 * 0.7 + M_PI * square(0.35), 2 * 0.8 + 2 * M_PI * 0.35, 0.01);
}

enum { BINS = 13, PEG_ROWS = 8 };
static const double BIN_WIDTH = 0.087, BIN_HEIGHT = 0.6, BOARD_RADIUS = 0.01, BOARD_GRAVITY = 9.81;

static void add_point(Buffer *text, const char *before, double x, double y) {
    buffer_add_number(text, before, x);
    buffer_add_number(text, ",", y);
}

static void add_segment(Buffer *text, double x0, double y0, double x1, double y1) {
    add_point(text, "{'from':[", x0, y0);
    add_point(text, "],'to':[", x1, y1);
    buffer_add_text(text, "]},");
}

/* A shallow hopper above 100 pegs in staggered rows, above the bins. The balls start at rest in the
 * hopper.
 */
static Table *make_galton_board(uint32_t count) {
    const double width = BINS * BIN_WIDTH, middle = width / 2, neck = 1.06, rim = 1.21;
    Buffer text = {0};
    buffer_add_number(
        &text, "{'height':2,'dt':0.1,'restitution':0.5,'wall_restitution':0.5,'width':", width);
    buffer_add_number(&text, ",'radius':", BOARD_RADIUS);
    buffer_add_number(&text, ",'gravity':", BOARD_GRAVITY);
    buffer_add_count(&text, ",'groups':[{'temperature':0,'n':", count);
    add_point(&text, ",'region':[", middle - 0.5, rim);
    add_point(&text, ",", middle + 0.5, rim + 0.0007 * count);
    buffer_add_text(&text, "]}],'obstacles':[");
    for (int side = -1; side <= 1; side += 2) {
        add_segment(&text, middle + 0.5 * side, 2, middle + 0.5 * side, rim);
        add_segment(&text, middle + 0.5 * side, rim, middle + 0.04 * side, neck);
    }
    for (int bin = 1; bin < BINS; bin++)
        add_segment(&text, bin * BIN_WIDTH, 0, bin * BIN_WIDTH, BIN_HEIGHT);
    for (int row = 0; row < PEG_ROWS; row++) {
        for (int peg = 0; peg < BINS - 1 + row % 2; peg++) {
            add_point(&text, row + peg > 0 ? ",{'center':[" : "{'center':[",
                      (peg + 1 - 0.5 * (row % 2)) * BIN_WIDTH, 0.66 + 0.05 * row);
            buffer_add_text(&text, "],'radius':0.016}");
        }
    }
    buffer_add_text(&text, "]}");
    Table *table = make_table(text.data);
    buffer_free(&text);
    return table;
}

/* Going outwards from the middle, a count may rise only by chance, which is taken as twice the
 * deviation of the difference. The middle five bins hold more than an even spread would give
 * them, by three deviations. */
static void check_one_hump(const int bins[BINS], uint32_t count) {
    uint32_t central = 0;
    for (int bin = 0; bin < BINS; bin++) {
        print_message("%d%s", bins[bin], bin + 1 < BINS ? ", " : "\n");
        if (abs(bin - BINS / 2) <= 2) central += (uint32_t)bins[bin];
    }
    for (int bin = 0; bin < BINS; bin++) {
        int inner = bins[bin + (bin < BINS / 2) - (bin > BINS / 2)];
        assert_true(bins[bin] - inner <= 2 * sqrt(bins[bin] + inner));
    }
    double share = 5.0 / BINS;
    assert_true(central > count * share + 3 * sqrt(count * share * (1 - share)));
}

TEST(a_galton_board_comes_to_rest_in_one_hump) {
    uint32_t count = testing_long() ? 500 : 140;
    Table *table = make_galton_board(count);
    run_to(table, testing_long() ? 100 : 50);
    State *last = table_state(table);
    int bins[BINS] = {0};
    double fastest = 0;
    for (uint32_t id = 0; id < count; id++) {
        BallSample at = last->balls[id];
        assert_true(at.y < BIN_HEIGHT && at.x > 0 && at.x < BINS * BIN_WIDTH);
        bins[(int)(at.x / BIN_WIDTH)]++;
        fastest = fmax(fastest, hypot(at.vx, at.vy));
    }
    /* A ball counts as resting if it is too slow to rise by its own radius. */
    double hop = square(fastest) / (2 * BOARD_GRAVITY * BOARD_RADIUS);
    print_message("%ju hits; the fastest ball could rise by %.2g R\n",
                  (uintmax_t)world_hits(last->stats), hop);
    assert_true(hop < 1);
    check_one_hump(bins, count);
    state_release(last);
    table_destroy(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gas_under_gravity_follows_the_barometric_law),
        cmocka_unit_test(thermal_walls_set_the_height_of_an_atmosphere),
        cmocka_unit_test(slow_compression_is_adiabatic),
        cmocka_unit_test(slow_expansion_is_adiabatic),
        cmocka_unit_test(free_expansion_keeps_the_temperature),
        cmocka_unit_test(a_gas_takes_the_temperature_of_the_walls),
        cmocka_unit_test(so_does_a_lone_ball),
        cmocka_unit_test(light_and_heavy_balls_share_energy_equally),
        cmocka_unit_test(a_periodic_box_has_the_pressure_of_the_bulk),
        cmocka_unit_test(a_sinai_billiard_has_its_mean_free_path),
        cmocka_unit_test(so_does_a_periodic_one),
        cmocka_unit_test(so_does_a_stadium),
        cmocka_unit_test(a_galton_board_comes_to_rest_in_one_hump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

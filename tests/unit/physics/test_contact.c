/* Compares contact finding with a slow search in long double that uses no polynomial roots. */
#include "support/check.h"

#include "laws/contact.h"
#include "physics/random.h"

#define RADIUS 0.05715
/* An overlap of this many radii must be found. */
#define DEEP 1e-10L
/* The gap at a contact may be wrong by this many radii. */
#define CLOSE 1e-13L
enum { STEPS = 2000, REFINEMENTS = 90 };

static long double gap_at(const Path *path, long double s) {
    long double x = path->x + path->vx * s + path->ax * s * s / 2;
    long double y = path->y + path->vy * s + path->ay * s * s / 2;
    return sqrtl(x * x + y * y) / RADIUS - 1;
}

static long double lowest_between(const Path *path, long double low, long double high) {
    for (int i = 0; i < REFINEMENTS; i++) {
        long double third = (high - low) / 3;
        if (gap_at(path, low + third) < gap_at(path, high - third)) {
            high -= third;
        } else {
            low += third;
        }
    }
    return low;
}

/* Returns the deepest moment of the first overlap that exceeds `depth`, or infinity. */
static long double first_overlap(const Path *path, double span, long double depth) {
    long double step = (long double)span / STEPS, before = INFINITY, here = gap_at(path, 0);
    for (int i = 0; i <= STEPS; i++) {
        long double after = i < STEPS ? gap_at(path, (i + 1) * step) : INFINITY;
        if (here <= before && here <= after) {
            long double s =
                lowest_between(path, fmaxl((i - 1) * step, 0), fminl((i + 1) * step, span));
            if (gap_at(path, s) < -depth) return s;
        }
        before = here;
        here = after;
    }
    return INFINITY;
}

/* Checks one path, and says whether it makes contact. */
static bool check_path(const Path *path, double span) {
    double found = contact_with_circle(path, RADIUS, span, INFINITY);
    assert_true(found <= first_overlap(path, span, DEEP));
    if (found == INFINITY) return false;
    assert_near((double)gap_at(path, found), 0, CLOSE);
    assert_true(first_overlap(path, span, DEEP / 10) < INFINITY);
    assert_exactly(contact_with_circle(path, RADIUS, span, found), found);
    return true;
}

static double any_size(Random *random, double min_power, double max_power) {
    double size = pow(10, min_power + (max_power - min_power) * random_uniform(random));
    return random_below(random, 2) ? size : -size;
}

/* Makes a path that starts `gap` radii from a random point of the circle. */
static Path path_near(Random *random, double gap, double normal_speed) {
    double angle = 2 * M_PI * random_uniform(random), c = cos(angle), s = sin(angle);
    double tangent_speed = any_size(random, -3, 1), distance = RADIUS * (1 + gap);
    double ax = any_size(random, -2, 0.6), ay = any_size(random, -2, 0.6);
    return (Path){distance * c,
                  distance * s,
                  normal_speed * c - tangent_speed * s,
                  normal_speed * s + tangent_speed * c,
                  ax,
                  ay};
}

static void check_share(int contacts, int cases) {
    print_message("%d of %d paths make contact\n", contacts, cases);
    assert_in_range(contacts, cases / 10, cases - cases / 10);
}

static int case_count(void) { return testing_long() ? 50000 : 2000; }

TEST(grazing_paths) {
    Random random = random_seeded(1);
    int contacts = 0, cases = 0;
    while (cases < case_count()) {
        Path graze = path_near(&random, any_size(&random, -14, -3), 0);
        double lead = 0.3 * random_uniform(&random);
        Path path = path_after(&graze, -lead);
        if (gap_at(&path, 0) <= 0) continue;
        contacts += check_path(&path, lead + 0.3 * random_uniform(&random));
        cases++;
    }
    check_share(contacts, cases);
}

TEST(paths_that_start_all_but_touching) {
    Random random = random_seeded(2);
    int contacts = 0;
    for (int i = 0; i < case_count(); i++) {
        double gap = i % 4 ? fabs(any_size(&random, -16, -4)) : 0;
        Path path = path_near(&random, gap, i % 3 ? any_size(&random, -10, 0) : 0);
        contacts += check_path(&path, fabs(any_size(&random, -3, -0.5)));
    }
    check_share(contacts, case_count());
}

TEST(a_line_is_met_at_once_if_pressed_and_never_if_left) {
    assert_exactly(contact_with_line(0, 0, -1, 1, 1), 0);
    assert_true(contact_with_line(0, 1, 0, 1, 1) == INFINITY);
    assert_near(contact_with_line(0, 1, -4, 1, 1), 0.5, 1e-15);
    assert_true(contact_with_line(0.5, -1, 1, 1, 2) == INFINITY);
    assert_near(contact_with_line(0.375, -1, 1, 1, 2), 0.5, 1e-15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grazing_paths),
        cmocka_unit_test(paths_that_start_all_but_touching),
        cmocka_unit_test(a_line_is_met_at_once_if_pressed_and_never_if_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

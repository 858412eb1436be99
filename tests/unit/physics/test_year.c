/* `classic`, left running for a year; or for a day, unless the long tests are wanted. */
#include "support/check.h"

#include "base/memory.h"
#include "classic.h"
#include "physics/scalar.h"

enum { MAX_HITS = 256 }; /* In a second. */

/* Late in the year, one step of a double near `t` moves a ball much further than the overlap that
 * is allowed, so no sample lands on a hit. The changes of motion say where each hit took place. */
typedef struct {
    WorldEvent impacts[MAX_HITS];
    size_t waiting;
    Motion motions[2 * MAX_HITS];
    MotionLog log;
    uint64_t count;
    double worst; /* The largest gap or overlap at a hit, in radii. */
} Contacts;

static void note_impact(void *user, const WorldEvent *impact) {
    Contacts *contacts = user;
    assert_true(contacts->waiting < MAX_HITS);
    contacts->impacts[contacts->waiting++] = *impact;
}

/* `changes` are the hit's own: one for a wall, and two for a pair. The balls are all of one size.
 */
static double miss_of(const WorldDef *def, const WorldEvent *impact, const Motion *changes) {
    double radius = def->balls[impact->ball].radius;
    BallSample p = changes[0].start;
    if (impact->outcome.wall)
        return fmin(fmin(p.x, def->box.width - p.x), fmin(p.y, def->box.height - p.y)) / radius - 1;
    BallSample q = changes[1].start;
    return sqrt(square(p.x - q.x) + square(p.y - q.y)) / radius - 2;
}

static void measure_contacts(Contacts *contacts, const WorldDef *def) {
    size_t used = 0;
    for (size_t i = 0; i < contacts->waiting; i++) {
        const WorldEvent *impact = &contacts->impacts[i];
        double miss = miss_of(def, impact, &contacts->motions[used]);
        contacts->worst = fmax(contacts->worst, fabs(miss));
        used += impact->outcome.wall ? 1 : 2;
    }
    assert_int_equal(used, contacts->log.count);
    contacts->count += contacts->waiting;
    contacts->waiting = contacts->log.count = 0;
}

TEST(classic_keeps_its_balls_apart_and_its_energy) {
    Classic classic = classic_start();
    Trial *trial = &classic.trial;
    Contacts contacts = {0};
    contacts.log = (MotionLog){contacts.motions, .capacity = COUNT_OF(contacts.motions)};
    world_track(trial->world, &contacts.log);
    world_observe(trial->world, note_impact, &contacts);

    uint64_t days = testing_long() ? DAYS_A_YEAR : 1;
    double energy = trial_energy(trial), overlap = 0, drift = 0;
    for (uint64_t second = 1; second <= days * SECONDS_A_DAY; second++) {
        assert_int_equal(classic_run(&classic, second * classic.tick_hz), WORLD_REACHED);
        measure_contacts(&contacts, &trial->def);
        overlap = fmax(overlap, trial_overlap(trial)); /* This finds hits that were missed. */
        drift = fmax(drift, fabs(trial_energy(trial) / energy - 1));
        assert_near(fmax(overlap, contacts.worst), 0, 1e-9);
        assert_near(drift, 0, 1e-10);
    }
    print_message("%ju days, %ju hits: off contact %.2g R, overlap %.2g R, energy drift %.2g\n",
                  (uintmax_t)days, (uintmax_t)contacts.count, contacts.worst, overlap, drift);
    assert_int_equal(contacts.count, trial_hits(trial));
    assert_true(contacts.count > days * 800000);
    assert_int_equal(world_stats(trial->world).safeguards, 0);
    trial_free(trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classic_keeps_its_balls_apart_and_its_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

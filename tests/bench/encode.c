/* The CPU time that a ball adds to encoding a state. Usage: ./run bench encode */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "scene/ball_list.h"
#include "scene/scene_file.h"
#include "table/table.h"
#include "wire/wire.h"

enum { BALLS_A_TRIAL = 400000, TRIALS = 5, STATES = 40 };

static Table *classic_table(unsigned balls, Error *error) {
    Scene scene;
    if (!builtin_read("classic", &scene, error)) return NULL;
    scene_set_number(&scene, KEY_N, balls);
    Table *table = table_create(&scene, 1, DEFAULT_MAX_BALLS, true, error);
    scene_clear(&scene);
    return table;
}

/* The best of several trials. The states differ, so that no branch is learnt by heart. */
static double ns_a_ball(State *const *states, WireStyle style) {
    double best = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        clock_t start = clock();
        size_t balls = 0;
        for (size_t i = 0; balls < BALLS_A_TRIAL; i = (i + 1) % STATES) {
            Buffer text = {0};
            wire_state(&text, states[i], style);
            buffer_free(&text);
            balls += states[i]->status.count;
        }
        best = fmin(best, (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / (double)balls);
    }
    return best;
}

static void measure(Table *table) {
    State *states[STATES];
    for (int i = 0; i < STATES; i++) {
        table_tick(table, WORLD_NO_LIMIT);
        states[i] = table_state(table);
    }
    double rounded = ns_a_ball(states, (WireStyle){0});
    double exact = ns_a_ball(states, (WireStyle){.exact = true});
    printf("%10u%10.0f%10.0f\n", table->status.count, rounded, exact);
    for (int i = 0; i < STATES; i++) state_release(states[i]);
}

int main(void) {
    puts("ns a ball, with the rest of the message shared out");
    printf("%10s%10s%10s\n", "balls", "feed", "exact");
    for (unsigned balls = 10; balls <= 10000; balls *= 10) {
        Error error;
        Table *table = classic_table(balls, &error);
        if (!table) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
        measure(table);
        table_destroy(table);
    }
    return 0;
}

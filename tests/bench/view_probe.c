/* Runs carom-view's frames for viewer.bench.js, and prints as JSON the CPU time of their parts. It
 * takes carom-view's flags. */
#include <time.h>

#include "base/clock.h"
#include "viewer/options.h"
#include "viewer/render.h"

enum { WARM_UP = 10, FRAMES = 60, TIMEOUT_S = 120 };

static double cpu_ms(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double own_ms(void) { return cpu_ms(CLOCK_THREAD_CPUTIME_ID); }
static double others_ms(void) { return cpu_ms(CLOCK_PROCESS_CPUTIME_ID) - own_ms(); }
static void wake(void) {}

typedef struct {
    double building_ms, rendering_ms;
} Cost;

/* SDL only queues shapes until the frame ends, so the renderer's work all falls in the second part.
 */
static Cost draw_frames(Window *window, App *app, int count) {
    Cost cost = {0};
    for (int i = 0; i < count; i++) {
        double start_ms = own_ms();
        app_update(app);
        render_frame(window, app);
        canvas_flush(&window->canvas);
        double built_ms = own_ms();
        window_end_frame(window);
        cost.building_ms += (built_ms - start_ms) / count;
        cost.rendering_ms += (own_ms() - built_ms) / count;
    }
    return cost;
}

static bool measure(Window *window, App *app, Error *error) {
    uint64_t deadline_ns = clock_now_ns() + TIMEOUT_S * NS_PER_S;
    for (; !app->state.live; SDL_Delay(10)) {
        if (clock_now_ns() > deadline_ns) return error_set(error, ERROR_UNAVAILABLE, "no table");
        app_update(app);
    }
    draw_frames(window, app, WARM_UP);
    uint64_t start_ns = clock_now_ns();
    double before_ms = others_ms();
    Cost cost = draw_frames(window, app, FRAMES);
    double seconds = (double)(clock_now_ns() - start_ns) / NS_PER_S;
    printf("{\"building\":%g,\"rendering\":%g,\"decoding\":%g}\n", cost.building_ms,
           cost.rendering_ms, (others_ms() - before_ms) / seconds);
    return true;
}

int main(int argc, char **argv) {
    Options options;
    Error error;
    App app = {0};
    Window *window = options_read(argv + (argc > 0), &options, &error)
                         ? window_create(&options.window, &error)
                         : NULL;
    bool measured =
        window && app_open(&app, &options.address, wake, &error) && measure(window, &app, &error);
    if (!measured) fprintf(stderr, "view-probe: %s\n", error.message);
    app_close(&app);
    window_destroy(window);
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The `carom-view` program: its event loop and main(). */
#include "base/clock.h"
#include "base/flags.h"
#include "viewer/input.h"
#include "viewer/options.h"
#include "viewer/render.h"

/* SDL notices a signal that was delivered to another thread only when its wait ends. */
enum { MAX_WAIT_MS = 500 };

static void wake(void) { SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT}); }

/* Waits for an event or the timeout, and then handles all pending events and messages. Returns
 * whether anything changed. */
static bool process_events(Window *window, App *app, int timeout_ms) {
    bool changed = false;
    SDL_Event event;
    for (int any = SDL_WaitEventTimeout(&event, timeout_ms); any; any = SDL_PollEvent(&event))
        changed |= input_handle(app, &event, window->to_points);
    changed |= app_update(app);
    if (changed) render_title(window, app);
    return changed;
}

/* Draws only when the picture changes, and no faster than the screen shows it. */
static void run_event_loop(Window *window, App *app) {
    bool stale = true;
    uint64_t next_frame_ns = 0;
    while (!app->quit) {
        uint64_t now_ns = clock_now_ns();
        bool visible = window_visible(window);
        if (stale && visible && now_ns >= next_frame_ns) {
            render_frame(window, app);
            window_end_frame(window);
            stale = playback_moving(&app->state.playback);
            /* The next frame is due 1 ms early, so that vsync, if there is any, sets the pace. */
            next_frame_ns = now_ns + window_frame_ns(window) - NS_PER_MS;
            now_ns = clock_now_ns();
        }
        int until_frame_ms = now_ns < next_frame_ns ? (next_frame_ns - now_ns) / NS_PER_MS + 1 : 0;
        stale |= process_events(window, app, stale && visible ? until_frame_ms : MAX_WAIT_MS);
    }
}

static bool run(const Options *options, Error *error) {
    Window *window = window_create(&options->window, error);
    if (!window) return false;
    App app;
    bool opened = app_open(&app, &options->address, wake, error);
    if (opened) {
        app.wall = options->wall;
        app.test_pattern = options->test_pattern;
        render_title(window, &app);
        run_event_loop(window, &app);
    }
    app_close(&app);
    window_destroy(window);
    return opened;
}

int main(int argc, char **argv) {
    Options options;
    Error error;
    if (!options_read(argv + (argc > 0), &options, &error)) {
        fprintf(stderr, "carom-view: %s\nTry carom-view --help.\n", error.message);
        return EXIT_USAGE;
    }
    if (options.help) {
        options_print_help();
    } else if (options.version) {
        puts("carom-view " CAROM_VERSION);
    } else if (!run(&options, &error)) {
        fprintf(stderr, "carom-view: %s\n", error.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

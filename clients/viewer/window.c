#include "viewer/window.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

enum { DEFAULT_WIDTH = 1000, DEFAULT_HEIGHT = 780, NORMAL_DPI = 96, DEFAULT_HZ = 60 };

static bool sdl_failed(const char *what, Error *error) {
    return error_set(error, ERROR_UNAVAILABLE, "cannot %s: %s", what, SDL_GetError());
}

static bool driver_is(const char *name) { return strcmp(SDL_GetCurrentVideoDriver(), name) == 0; }

static bool start_video(Error *error) {
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_VIDEO_MINIMIZE_ON_FOCUS_LOSS, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    /* With no display SDL falls back on a driver that shows nothing. */
    bool started = SDL_Init(SDL_INIT_VIDEO) == 0;
    if (started &&
        (SDL_getenv("SDL_VIDEODRIVER") || !(driver_is("offscreen") || driver_is("dummy"))))
        return true;
    return error_set(error, ERROR_UNAVAILABLE,
                     "there is no display to open a window on: check DISPLAY or WAYLAND_DISPLAY, "
                     "or open the server's address in a browser");
}

/* X11 measures in pixels whatever their density. Other systems scale their units themselves. */
static float desktop_scale(int display) {
    float dpi;
    if (!driver_is("x11") || SDL_GetDisplayDPI(display, NULL, &dpi, NULL) != 0) return 1;
    return fminf(fmaxf(floorf(2 * dpi / NORMAL_DPI + 0.25F) / 2, 1), 3);
}

static bool open_window(Window *window, const WindowDef *def, Error *error) {
    int width = def->width, height = def->height, displays = SDL_GetNumVideoDisplays();
    if (def->display >= displays) {
        return error_set(error, ERROR_UNAVAILABLE, "there is no display %d: the last is %d",
                         def->display + 1, displays);
    }
    bool full = def->kiosk && width == 0;
    if (width == 0) {
        SDL_Rect screen = {0, 0, DEFAULT_WIDTH, DEFAULT_HEIGHT};
        SDL_GetDisplayUsableBounds(def->display, &screen);
        float scale = def->scale > 0 ? def->scale : desktop_scale(def->display);
        width = (int)fminf(DEFAULT_WIDTH * scale, (float)screen.w * 0.9F);
        height = (int)fminf(DEFAULT_HEIGHT * scale, (float)screen.h * 0.9F);
    }
    SDL_Rect bounds; /* Without a window manager, asking for the full screen does not resize. */
    if (full && SDL_GetDisplayBounds(def->display, &bounds) == 0) {
        width = bounds.w;
        height = bounds.h;
    }
    int middle = (int)SDL_WINDOWPOS_CENTERED_DISPLAY(def->display);
    /* The window stays hidden until it has a renderer, because SDL may recreate it to make one. */
    window->handle =
        SDL_CreateWindow("Carom", middle, middle, width, height,
                         SDL_WINDOW_HIDDEN | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI |
                             (full ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0));
    if (!window->handle) return sdl_failed("open a window", error);
    window->canvas.renderer = SDL_CreateRenderer(window->handle, -1, SDL_RENDERER_PRESENTVSYNC);
    if (!window->canvas.renderer) return sdl_failed("draw in the window", error);
    SDL_SetRenderDrawBlendMode(window->canvas.renderer, SDL_BLENDMODE_BLEND);
    return true;
}

Window *window_create(const WindowDef *def, Error *error) {
    Window *window = NEW(Window);
    window->scale = def->scale;
    window->font = font_create(&window->canvas, error);
    if (window->font && start_video(error) && open_window(window, def, error))
        window->sprites = sprite_atlas_create(&window->canvas, window->font, error);
    if (!window->sprites) {
        window_destroy(window);
        return NULL;
    }
    if (def->kiosk) {
        SDL_ShowCursor(SDL_DISABLE);
        SDL_DisableScreenSaver();
    }
    SDL_ShowWindow(window->handle);
    return window;
}

void window_destroy(Window *window) {
    if (!window) return;
    sprite_atlas_destroy(window->sprites);
    font_destroy(window->font);
    if (window->canvas.renderer) SDL_DestroyRenderer(window->canvas.renderer);
    if (window->handle) SDL_DestroyWindow(window->handle);
    SDL_Quit();
    free(window);
}

bool window_visible(const Window *window) {
    return !(SDL_GetWindowFlags(window->handle) & (SDL_WINDOW_HIDDEN | SDL_WINDOW_MINIMIZED));
}

uint64_t window_frame_ns(const Window *window) {
    SDL_DisplayMode mode = {0};
    SDL_GetDesktopDisplayMode(SDL_GetWindowDisplayIndex(window->handle), &mode);
    return NS_PER_S / (uint64_t)(mode.refresh_rate > 0 ? mode.refresh_rate : DEFAULT_HZ);
}

Point window_begin_frame(Window *window) {
    int units, width, height;
    SDL_GetWindowSize(window->handle, &units, NULL);
    SDL_GetRendererOutputSize(window->canvas.renderer, &width, &height);
    Point pixels = {fmaxf((float)width, 1), fmaxf((float)height, 1)};
    float per_unit = pixels.x / fmaxf((float)units, 1), density = window->scale;
    if (density == 0) density = per_unit * desktop_scale(SDL_GetWindowDisplayIndex(window->handle));
    density = fminf(density, fminf(pixels.x / LAYOUT_MIN_WIDTH, pixels.y / LAYOUT_MIN_HEIGHT));

    window->canvas.density = density;
    window->to_points = per_unit / density;
    SDL_RenderClear(window->canvas.renderer);
    return (Point){pixels.x / density, pixels.y / density};
}

void window_end_frame(Window *window) {
    canvas_flush(&window->canvas);
    SDL_RenderPresent(window->canvas.renderer);
    font_evict_unused(window->font);
}

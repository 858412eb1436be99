#include "viewer/input.h"

#include <string.h>

#include "base/memory.h"
#include "viewer/stage.h"

/* In doublings of the table's size. */
static const float KEY_ZOOM = 0.5F, WHEEL_ZOOM = 0.25F;

static const struct {
    SDL_Keycode key;
    Control control;
} SHORTCUTS[] = {
    {SDLK_SPACE, CONTROL_RUN}, {SDLK_s, CONTROL_STEP},    {SDLK_RIGHT, CONTROL_STEP},
    {SDLK_r, CONTROL_RESET},   {SDLK_n, CONTROL_SHUFFLE}, {SDLK_v, CONTROL_ARROWS},
    {SDLK_t, CONTROL_TABLE},   {SDLK_F1, CONTROL_HELP},
};

static const SDL_Keycode FIELD_KEYS[] = {
    [FIELD_LEFT] = SDLK_LEFT, [FIELD_RIGHT] = SDLK_RIGHT,         [FIELD_HOME] = SDLK_HOME,
    [FIELD_END] = SDLK_END,   [FIELD_BACKSPACE] = SDLK_BACKSPACE, [FIELD_DELETE] = SDLK_DELETE,
};

static const Control TAB_ORDER[] = {CONTROL_NONE, CONTROL_N, CONTROL_DT, CONTROL_SCENE};

static bool is_enter(SDL_Keycode key) { return key == SDLK_RETURN || key == SDLK_KP_ENTER; }

static void on_tab(App *app, bool backwards) {
    size_t count = COUNT_OF(TAB_ORDER), at = 0;
    while (at < count - 1 && TAB_ORDER[at] != app->focus) at++;
    app->help = false;
    app_focus(app, TAB_ORDER[(at + (backwards ? count - 1 : 1)) % count]);
}

static void on_control_key(App *app, SDL_Keycode key) {
    if (key == SDLK_q) app->quit = true;
    if (!app_typing(app)) return;
    if (key == SDLK_a) app->field.selected = true;
    if (key == SDLK_v) {
        char *pasted = SDL_GetClipboardText();
        field_type(&app->field, pasted);
        SDL_free(pasted);
    }
}

static void on_field_key(App *app, SDL_Keycode key) {
    if (is_enter(key)) app_focus(app, CONTROL_NONE);
    for (size_t i = 0; i < COUNT_OF(FIELD_KEYS); i++) {
        if (FIELD_KEYS[i] == key) field_press(&app->field, (FieldKey)i);
    }
}

static void on_menu_key(App *app, SDL_Keycode key) {
    Menu menu = app_menu(app);
    if (key == SDLK_UP) app_highlight(app, (app->menu_row + menu.count - 1) % menu.count);
    if (key == SDLK_DOWN) app_highlight(app, (app->menu_row + 1) % menu.count);
    if (key == SDLK_PAGEUP) app_highlight(app, app->menu_row - menu.rows);
    if (key == SDLK_PAGEDOWN) app_highlight(app, app->menu_row + menu.rows);
    if (is_enter(key) || key == SDLK_SPACE) app_choose(app);
}

static void on_shortcut(App *app, SDL_Keycode key, bool repeated) {
    if (key == SDLK_p && !repeated) app->pattern = !app->pattern;
    for (size_t i = 0; i < COUNT_OF(SHORTCUTS); i++) {
        Control control = SHORTCUTS[i].control;
        if (SHORTCUTS[i].key == key && (!repeated || control == CONTROL_STEP))
            app_activate(app, control);
    }
}

static void on_key(App *app, const SDL_KeyboardEvent *event) {
    SDL_Keycode key = event->keysym.sym;
    Uint16 held = event->keysym.mod;
    if (held & KMOD_ALT) return;
    if (held & (KMOD_CTRL | KMOD_GUI))
        on_control_key(app, key);
    else if (key == SDLK_ESCAPE)
        app_escape(app);
    else if (key == SDLK_TAB)
        on_tab(app, held & KMOD_SHIFT);
    else if (app_typing(app))
        on_field_key(app, key);
    else if (app_menu(app).count > 0)
        on_menu_key(app, key);
    else
        on_shortcut(app, key, event->repeat);
}

/* Signs are taken as text because their keys differ between keyboards. */
static void on_text(App *app, const char *text) {
    if (app_typing(app)) {
        field_type(&app->field, text);
        return;
    }
    if (app->wall.columns) return;
    Point centre = box_centre(app->layout.stage);
    if (*text == '?') app_activate(app, CONTROL_HELP);
    if (*text == '+' || *text == '=') stage_zoom(app, centre, KEY_ZOOM);
    if (*text == '-') stage_zoom(app, centre, -KEY_ZOOM);
    if (*text == '0') app->camera = (Camera){0};
}

static bool on_stage(const App *app, Point point) {
    return !app->wall.columns && !app->help && box_holds(app->layout.stage, point);
}

static void on_wheel(App *app, const SDL_MouseWheelEvent *wheel) {
    if (app_menu(app).count > 0)
        app_highlight(app, app->menu_row - wheel->y);
    else if (on_stage(app, app->pointer))
        stage_zoom(app, app->pointer, WHEEL_ZOOM * wheel->preciseY);
}

/* Highlights the name under `point`, if a list is open and there is one. */
static bool point_at_menu(App *app, Point point) {
    Menu menu = app_menu(app);
    for (int row = 0; row < menu.rows; row++) {
        if (!box_holds(layout_menu_row(&app->layout, app->focus, row, menu.rows), point)) continue;
        app_highlight(app, menu.first + row);
        return true;
    }
    return false;
}

static bool on_motion(App *app, Point point) {
    app->pointer = point;
    if (app->drag.kind != DRAG_NONE) {
        stage_drag(app, point);
        return true;
    }
    Control hovered = app->hovered;
    int row = app->menu_row;
    app->hovered =
        point_at_menu(app, point) ? CONTROL_NONE : layout_control_at(&app->layout, point);
    return app->hovered != hovered || app->menu_row != row;
}

static void on_press(App *app, Point point) {
    Control control = layout_control_at(&app->layout, point);
    bool covered = app->help || app_menu(app).count > 0;
    if (point_at_menu(app, point))
        app_choose(app);
    else if (!covered && app_enabled(app, control))
        app->pressed = control;
    else if (app_typing(app))
        app_focus(app, CONTROL_NONE);
    else if (!covered && on_stage(app, point))
        stage_grab(app, point);
    else
        app_escape(app);
}

static void on_release(App *app, Point point) {
    stage_drag(app, point);
    stage_release(app);
    if (app->pressed == layout_control_at(&app->layout, point)) app_activate(app, app->pressed);
    app->pressed = CONTROL_NONE;
}

static Point point_of(int x, int y, float to_points) {
    return (Point){(float)x * to_points, (float)y * to_points};
}

bool input_handle(App *app, const SDL_Event *event, float to_points) {
    switch (event->type) {
    case SDL_QUIT: app->quit = true; return false;
    case SDL_KEYDOWN: on_key(app, &event->key); return true;
    case SDL_TEXTINPUT: on_text(app, event->text.text); return true;
    case SDL_MOUSEMOTION:
        return on_motion(app, point_of(event->motion.x, event->motion.y, to_points));
    case SDL_MOUSEWHEEL: on_wheel(app, &event->wheel); return true;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        if (event->button.button != SDL_BUTTON_LEFT) return false;
        (event->type == SDL_MOUSEBUTTONDOWN ? on_press : on_release)(
            app, point_of(event->button.x, event->button.y, to_points));
        return true;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_LEAVE) app->hovered = CONTROL_NONE;
        return true;
    default: return false;
    }
}

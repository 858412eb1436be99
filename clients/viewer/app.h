/* What the viewer knows and what its user is doing, and the effect of each control. */
#pragma once

#include "lib/client_state.h"
#include "lib/session.h"
#include "viewer/layout.h"
#include "viewer/text_input.h"

typedef struct {
    enum { DRAG_NONE, DRAG_TABLE, DRAG_BALL } kind;
    Point from, to;
    size_t ball;
    double run; /* In which the ball has that id. */
} Drag;

typedef struct {
    Address address;
    void (*wake)(void);
    Session *session;
    uint64_t next_listing_ns; /* When to ask again which tables there are. */
    ClientState state;
    Layout layout;
    Wall wall;
    Camera camera;
    Drag drag;
    Point pointer;

    Control hovered, pressed;
    Control focus;   /* A field, a picker while its list is open, or none. */
    TextInput input; /* The focused field's text, which no state touches. */
    int menu_row;    /* The highlighted name in the open list. */
    int menu_top;    /* The first name in sight. */
    bool arrows, test_pattern, help, quit;
} App;

/* Starts connecting; `wake` is as for session_create(). Close the app even if this fails. */
bool app_open(App *app, const Address *address, void (*wake)(void), Error *error);
void app_close(App *app);
/* Takes in what has arrived, goes to the present, and says whether the picture may have changed. */
bool app_update(App *app);

ControlSet app_control_set(const App *app);
const char *app_table(const App *app);
bool app_enabled(const App *app, Control control);
bool app_typing(const App *app);
/* The server's value for CONTROL_N or CONTROL_DT. Needs a state. */
double app_value(const App *app, Control control);
/* "Running", "Paused", "Connecting", "Token needed" or "Disconnected". */
const char *app_status(const App *app);
/* The most pressing of a refusal, why there is no link, and why the table paused itself; or "". */
const char *app_notice(const App *app);

/* Does what a click on `control` does, if it is enabled. */
void app_activate(App *app, Control control);
void app_shoot(App *app, size_t ball, double vx, double vy);
/* Moves the focus, first sending the field that had it, if that was edited. */
void app_focus(App *app, Control control);

typedef struct {
    const Name *names;
    int count;       /* 0 when no list is open. */
    int first, rows; /* The part that is in sight. */
} Menu;

Menu app_menu(const App *app);
/* Highlights a name of the open list, or the nearest there is, and scrolls to it. */
void app_highlight(App *app, int row);
/* Loads the highlighted scene, or goes to the highlighted table, and closes the list. */
void app_choose(App *app);
/* Closes the topmost of: a drag, the help, the list, an edit (which is dropped), a refusal. */
void app_escape(App *app);

TableTransform app_fitted_transform(const App *app);
/* Where the table is drawn in the present layout. */
TableTransform app_table_transform(const App *app);

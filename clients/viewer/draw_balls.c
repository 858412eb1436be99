#include "viewer/draw_balls.h"

#include <math.h>

#include "base/number.h"

/* A ball looks as it does in the page, so that it can cross a wall that mixes the two. */
enum { IVORY = 0xfbf7ea, NUMERAL = 0x17191b };

/* A ball is drawn with at least this radius in pixels, unless the table is crowded. */
static const float MIN_RADIUS = 1.5F;
/* A ball needs this radius in pixels to get a shadow and a highlight. */
static const float MIN_SHADED = 4;
/* A ball's number is left out if its em would be fewer pixels than this. */
static const float MIN_LEGIBLE = 5;
static const float DIGIT_ADVANCE = 0.64F; /* In ems. */
static const float AIM_WIDTH = 4;         /* In points. */
static const double MAX_ARROW = 4;        /* As a multiple of the typical arrow's length. */

/* Sets `centre` to where a ball is drawn, on the table or in the tray. Returns whether that is
 * within `margin` of the visible area. */
static bool project_if_visible(const BallView *view, size_t id, float margin, Point *centre) {
    BallMotion ball = playback_ball(view->playback, id);
    const Tray *tray = &view->tray;
    if (ball.pocketed && tray->height == 0) return false;
    *centre = ball.pocketed
                  ? layout_project(&view->transform, tray->left + (double)id * tray->pitch, tray->y)
                  : layout_project(&view->transform, ball.x, ball.y);
    return box_contains(box_grown(view->clip, margin), *centre);
}

static float radius_of(const BallView *view, size_t id) {
    return (float)(view->scene->balls[id].radius * view->transform.scale);
}

/* Returns the font size at which that many digits fill the spot on a ball of radius 1. */
static float em_for(size_t digits) { return fminf(0.7F, 1.3F / ((float)digits + 0.3F)); }

static void draw_number(const SpriteAtlas *sprites, size_t id, Point centre, float radius,
                        float pixel) {
    char digits[NUMBER_SIZE];
    size_t count = (size_t)(number_write_count(digits, id) - digits);
    float em = radius * em_for(count);
    if (em < MIN_LEGIBLE * pixel) return;
    sprite_atlas_draw(sprites, SPRITE_DISC, centre, radius * 1.04F, color_of(IVORY, 1));
    for (size_t i = 0; i < count; i++) {
        Point at = {centre.x + ((float)i - (float)(count - 1) / 2) * em * DIGIT_ADVANCE, centre.y};
        sprite_atlas_draw(sprites, SPRITE_ZERO + (digits[i] - '0'), at, em, color_of(NUMERAL, 1));
    }
}

/* Shadows go first, so that none falls on a ball. */
static void draw_shadows(const SpriteAtlas *sprites, const BallView *view, float pixel) {
    for (size_t id = 0; id < view->scene->n; id++) {
        float radius = radius_of(view, id);
        if (radius < MIN_SHADED * pixel) continue;
        Point centre;
        if (!project_if_visible(view, id, 2 * radius, &centre)) continue;
        Point fallen = {centre.x + radius * 0.15F, centre.y + radius * 0.25F};
        sprite_atlas_draw(sprites, SPRITE_SHADOW, fallen, radius * 2.6F, color_of(BLACK, 1));
    }
}

static void draw_body(const SpriteAtlas *sprites, BallAppearance look, Point centre, float radius,
                      bool shaded) {
    sprite_atlas_draw(sprites, shaded ? SPRITE_SPHERE : SPRITE_DISC, centre, 2 * radius,
                      color_of(look.striped ? IVORY : look.color, 1));
    if (look.striped)
        sprite_atlas_draw(sprites, SPRITE_STRIPE, centre, 2 * radius, color_of(look.color, 1));
}

void draw_balls(const Canvas *canvas, const SpriteAtlas *sprites, const BallView *view) {
    const SceneMessage *scene = view->scene;
    float pixel = 1 / canvas->density;
    Box cloth = view->transform.cloth;
    float spacing = sqrtf(cloth.w * cloth.h / fmaxf((float)scene->n, 1));
    float least = fminf(MIN_RADIUS * pixel, spacing / 5);

    draw_shadows(sprites, view, pixel);
    for (size_t id = 0; id < scene->n; id++) {
        Point centre;
        float radius = fmaxf(radius_of(view, id), least);
        if (!project_if_visible(view, id, radius, &centre)) continue;
        bool shaded = radius >= MIN_SHADED * pixel;
        draw_body(sprites, scene->balls[id], centre, radius, shaded);
        if (shaded && id >= scene->first_numbered) draw_number(sprites, id, centre, radius, pixel);
        if (shaded)
            sprite_atlas_draw(sprites, SPRITE_GLOSS, centre, 2 * radius, color_of(WHITE, 1));
    }
}

static void draw_arrow(Canvas *canvas, Point from, Point direction, float length, float width) {
    float head = fminf(width * 4, length), half = head * 0.45F;
    Point tip = {from.x + direction.x * length, from.y + direction.y * length};
    Point neck = {tip.x - direction.x * head, tip.y - direction.y * head};
    SDL_Color color = color_of(IVORY, 0.95F);
    canvas_line(canvas, from, neck, width, color);
    canvas_triangle(canvas, tip, (Point){neck.x - direction.y * half, neck.y + direction.x * half},
                    (Point){neck.x + direction.y * half, neck.y - direction.x * half}, color);
}

void draw_aim_arrow(Canvas *canvas, Point from, Point to) {
    float length = hypotf(to.x - from.x, to.y - from.y);
    if (length < 1) return;
    Point direction = {(to.x - from.x) / length, (to.y - from.y) / length};
    draw_arrow(canvas, from, direction, length, AIM_WIDTH);
}

/* Returns the speed that would give the table its energy if every ball had it. Unlike the mean
 * speed, it is unchanged by an elastic collision, so the other balls' arrows keep their lengths. */
static double typical_speed(const BallView *view) {
    double mass = 0;
    for (size_t id = 0; id < view->scene->n; id++) mass += view->scene->balls[id].mass;
    return sqrt(2 * view->playback->shown.energy / mass);
}

void draw_velocity_arrows(Canvas *canvas, const BallView *view) {
    Box cloth = view->transform.cloth;
    size_t n = view->scene->n;
    double typical = typical_speed(view);
    if (n == 0 || !(typical > 0)) return;
    float spacing = sqrtf(cloth.w * cloth.h / (float)n);
    float typical_length = fminf(fmaxf(spacing * 0.4F, 4), 56);
    float width = fminf(fmaxf(typical_length / 16, 1), 2.5F);
    for (size_t id = 0; id < n; id++) {
        BallMotion ball = playback_ball(view->playback, id);
        double speed = hypot(ball.vx, ball.vy);
        float length = typical_length * (float)fmin(speed / typical, MAX_ARROW);
        if (length < 1) continue;
        Point direction = {(float)(ball.vx / speed), (float)(-ball.vy / speed)};
        Point centre;
        float radius = radius_of(view, id);
        if (!project_if_visible(view, id, radius + length, &centre)) continue;
        Point edge = {centre.x + direction.x * radius, centre.y + direction.y * radius};
        draw_arrow(canvas, edge, direction, length, width);
    }
}

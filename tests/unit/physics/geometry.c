#include "geometry.h"

static const double RADIANS = M_PI / 180;

static double length(double x, double y) { return sqrt(x * x + y * y); }

double geometry_between(const WorldDef *def, BallSample a, BallSample b) {
    double dx = a.x - b.x, dy = a.y - b.y;
    return length(def->experiment.periodic_x ? remainder(dx, def->box.width) : dx,
                  def->experiment.periodic_y ? remainder(dy, def->box.height) : dy);
}

double geometry_to_walls(const WorldDef *def, double width, BallSample at) {
    return fmin(def->experiment.periodic_x ? INFINITY : fmin(at.x, width - at.x),
                def->experiment.periodic_y ? INFINITY : fmin(at.y, def->box.height - at.y));
}

double geometry_beyond_seams(const WorldDef *def, BallSample at) {
    return fmax(def->experiment.periodic_x ? fmax(-at.x, at.x - def->box.width) : 0,
                def->experiment.periodic_y ? fmax(-at.y, at.y - def->box.height) : 0);
}

static double to_segment(const Obstacle *segment, double x, double y) {
    double dx = segment->to[0] - segment->from[0], dy = segment->to[1] - segment->from[1];
    x -= segment->from[0];
    y -= segment->from[1];
    double share = fmin(fmax((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1);
    return length(x - share * dx, y - share * dy);
}

/* The same direction, from 0 up to 360 degrees. */
static double within_turn(double degrees) { return degrees - 360 * floor(degrees / 360); }

/* `x` and `y` are counted from the arc's centre. */
static double to_arc(const Obstacle *arc, double x, double y) {
    double span = within_turn(arc->angles[1] - arc->angles[0]);
    if (span == 0 || within_turn(atan2(y, x) / RADIANS - arc->angles[0]) <= span)
        return fabs(length(x, y) - arc->radius);
    double nearest = INFINITY;
    for (int end = 0; end < 2; end++) {
        double angle = within_turn(arc->angles[end]) * RADIANS;
        nearest = fmin(nearest, length(x - arc->radius * cos(angle), y - arc->radius * sin(angle)));
    }
    return nearest;
}

static double to_one_image(const Obstacle *obstacle, double x, double y) {
    if (obstacle->kind == OBSTACLE_SEGMENT) return to_segment(obstacle, x, y);
    x -= obstacle->center[0];
    y -= obstacle->center[1];
    return obstacle->kind == OBSTACLE_ARC ? to_arc(obstacle, x, y)
                                          : length(x, y) - obstacle->radius;
}

typedef struct {
    long first, last;
} Shifts;

/* The numbers of periods that take a position along `axis` to the obstacle, or next to it. */
static Shifts shifts_along(const Obstacle *obstacle, int axis, double position, double period) {
    bool is_straight = obstacle->kind == OBSTACLE_SEGMENT;
    double a = is_straight ? obstacle->from[axis] : obstacle->center[axis] - obstacle->radius;
    double b = is_straight ? obstacle->to[axis] : obstacle->center[axis] + obstacle->radius;
    return (Shifts){lrint(floor((fmin(a, b) - position) / period)),
                    lrint(ceil((fmax(a, b) - position) / period))};
}

double geometry_to_obstacle(const WorldDef *def, const Obstacle *obstacle, BallSample at) {
    double width = def->box.width, height = def->box.height, nearest = INFINITY;
    Shifts across =
        def->experiment.periodic_x ? shifts_along(obstacle, 0, at.x, width) : (Shifts){0};
    Shifts up = def->experiment.periodic_y ? shifts_along(obstacle, 1, at.y, height) : (Shifts){0};
    for (long i = across.first; i <= across.last; i++) {
        for (long j = up.first; j <= up.last; j++) {
            double x = at.x + (double)i * width, y = at.y + (double)j * height;
            nearest = fmin(nearest, to_one_image(obstacle, x, y));
        }
    }
    return nearest;
}

double geometry_allowed_overlap(const Obstacle *obstacle, double radius) {
    double play = obstacle->radius - radius, least_play = 0.001 * radius;
    bool is_filled = obstacle->kind == OBSTACLE_ARC && fabs(play) < least_play;
    return is_filled ? least_play - play : 0;
}

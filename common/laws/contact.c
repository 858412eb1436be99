/* The gap to a circle is a quartic in time, and its closed-form roots lose grazing and nearly
 * touching contacts. So time is split at the gap's inflections, which bracket its turning points.
 * Those in turn bracket the roots, and a root is found by iteration within its bracket. */
#include "laws/contact.h"

#include <assert.h>
#include <math.h>

#include "physics/scalar.h"

enum { MAX_ITERATIONS = 200 };

typedef struct {
    double value, slope;
} ValueAndSlope;

/* If `order` is 0, evaluates (distance^2 - `radius_squared`) / 2 at time `s`. If it is 1, evaluates
 * the derivative of that. */
static ValueAndSlope evaluate_gap(const Path *path, double radius_squared, int order, double s) {
    assert(order == 0 || order == 1);
    Path at = path_after(path, s);
    double rate = at.x * at.vx + at.y * at.vy;
    if (order == 0) return (ValueAndSlope){(at.x * at.x + at.y * at.y - radius_squared) / 2, rate};
    return (ValueAndSlope){rate, at.vx * at.vx + at.vy * at.vy + at.x * at.ax + at.y * at.ay};
}

/* Finds the one root between `low` and `high`, by Newton's method within a shrinking bracket. */
static double find_root(const Path *path, double radius_squared, int order, double low,
                        double high) {
    ValueAndSlope point = evaluate_gap(path, radius_squared, order, low);
    bool rising = point.value < 0;
    double s = low;
    for (int i = 0; i < MAX_ITERATIONS && point.value != 0; i++) {
        double next = s - point.value / point.slope;
        if (fabs(next - s) <= 0x1p-48 * s) break;
        if (!(next > low && next < high)) next = low + (high - low) / 2;
        if (next <= low || next >= high) break;
        s = next;
        point = evaluate_gap(path, radius_squared, order, s);
        if ((point.value < 0) == rising) {
            low = s;
        } else {
            high = s;
        }
    }
    return s;
}

/* Fills `ends` with the times that divide (0, span] into intervals on which the gap's slope only
 * rises or only falls, and returns how many there are. */
static int split_at_inflections(const Path *path, double span, double ends[3]) {
    double a = 1.5 * (path->ax * path->ax + path->ay * path->ay);
    double half_b = 1.5 * (path->vx * path->ax + path->vy * path->ay);
    double c = evaluate_gap(path, 0, 1, 0).slope;
    double discriminant = half_b * half_b - a * c;
    int count = 0;
    if (a > 0 && discriminant > 0) {
        double q = half_b > 0 ? -half_b - sqrt(discriminant) : sqrt(discriminant) - half_b;
        double roots[] = {min_d(q / a, c / q), max_d(q / a, c / q)};
        for (int i = 0; i < 2; i++) {
            if (roots[i] > 0 && roots[i] < span) ends[count++] = roots[i];
        }
    }
    ends[count++] = span;
    return count;
}

static bool is_out_of_reach(const Path *path, double radius, double span) {
    double speed = fabs(path->vx) + fabs(path->vy), acceleration = fabs(path->ax) + fabs(path->ay);
    double reach = radius + (speed + acceleration * span / 2) * span;
    return path->x * path->x + path->y * path->y > square(reach) * (1 + 0x1p-20);
}

/* Returns the time of the contact in an interval on which the gap only falls, or infinity. */
static double contact_within(const Path *path, double radius_squared, double low, double high) {
    if (evaluate_gap(path, radius_squared, 0, high).value >= -OVERLAP_TOLERANCE * radius_squared)
        return INFINITY;
    return evaluate_gap(path, radius_squared, 0, low).value <= 0
               ? low
               : find_root(path, radius_squared, 0, low, high);
}

double contact_with_circle(const Path *path, double radius, double span, double horizon) {
    if (!(span > 0 && span < INFINITY) || is_out_of_reach(path, radius, min_d(span, horizon)))
        return INFINITY;
    double radius_squared = radius * radius, ends[3], low = 0;
    int count = split_at_inflections(path, span, ends);
    bool falling = evaluate_gap(path, 0, 1, 0).value < 0;
    double fall_began = 0;
    for (int i = 0; i < count; low = ends[i++]) {
        bool falls_at_end = evaluate_gap(path, 0, 1, ends[i]).value < 0;
        if (falls_at_end == falling) continue;
        double turn = find_root(path, 0, 1, low, ends[i]);
        double contact =
            falling ? contact_within(path, radius_squared, fall_began, turn) : INFINITY;
        if (contact < INFINITY) return contact;
        falling = falls_at_end;
        fall_began = turn;
    }
    return falling ? contact_within(path, radius_squared, fall_began, span) : INFINITY;
}

/* Does what contact_within() does, for a point that meets the circle from within. */
static double contact_from_inside(const Path *path, double radius_squared, double low,
                                  double high) {
    if (evaluate_gap(path, radius_squared, 0, high).value <= OVERLAP_TOLERANCE * radius_squared)
        return INFINITY;
    return evaluate_gap(path, radius_squared, 0, low).value >= 0
               ? low
               : find_root(path, radius_squared, 0, low, high);
}

static bool is_closing(const Path *path, bool from_inside, double s) {
    double rate = evaluate_gap(path, 0, 1, s).value;
    return from_inside ? rate > 0 : rate < 0;
}

int contact_approaches(const Path *path, double radius, bool from_inside, double span,
                       double horizon, Approach found[2]) {
    double ends[3], low = 0, began = 0;
    int intervals = split_at_inflections(path, span, ends), count = 0;
    bool closing = is_closing(path, from_inside, 0);
    /* The extra turn of the loop ends an approach that lasts for the rest of the span. */
    for (int i = 0; i <= intervals && (closing ? began : low) <= horizon; i++) {
        bool closes_at_end = i < intervals && is_closing(path, from_inside, ends[i]);
        if (closes_at_end != closing) {
            double turn = i < intervals ? find_root(path, 0, 1, low, ends[i]) : span;
            double touch = !closing      ? INFINITY
                           : from_inside ? contact_from_inside(path, square(radius), began, turn)
                                         : contact_within(path, square(radius), began, turn);
            if (touch < INFINITY) found[count++] = (Approach){touch, turn};
            closing = closes_at_end;
            began = turn;
        }
        if (i < intervals) low = ends[i];
    }
    return count;
}

double contact_with_line(double gap, double speed, double acceleration, double radius,
                         double span) {
    /* The gap falls on at most one interval, which is either before or after its turning point. */
    double turn = acceleration != 0 ? max_d(-speed / acceleration, 0) : speed < 0 ? span : 0;
    double low = acceleration < 0 ? turn : 0, high = acceleration < 0 ? span : min_d(turn, span);
    if (!(low < high) ||
        gap + (speed + acceleration * high / 2) * high >= -OVERLAP_TOLERANCE * radius)
        return INFINITY;
    double gap_at_low = gap + (speed + acceleration * low / 2) * low;
    if (gap_at_low <= 0) return low;
    double closing = max_d(-(speed + acceleration * low), 0);
    return low + 2 * gap_at_low /
                     (closing + sqrt(max_d(closing * closing - 2 * acceleration * gap_at_low, 0)));
}

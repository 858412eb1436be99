#include "physics/portable_math.h"

#include <assert.h>
#include <math.h>

double exp_minus(double x) {
    assert(!(x < 0));
    const double ln2 = 0.6931471805599453;
    if (x > 700) return 0;
    int halvings = (int)(x / ln2);
    double rest = x - halvings * ln2, series = 1;
    for (int power = 18; power > 0; power--) series = 1 + series * rest / power;
    return ldexp(1 / series, -halvings);
}

Vec2 direction_of(double degrees) {
    const double radians_per_degree = 0.017453292519943295;
    double quarters = floor(degrees / 90 + 0.5);
    double angle = (degrees - 90 * quarters) * radians_per_degree, cosine = 1, sine = 1;
    for (int power = 18; power > 0; power -= 2) {
        cosine = 1 - cosine * angle * angle / (power * (power - 1));
        sine = 1 - sine * angle * angle / (power * (power + 1));
    }
    sine *= angle;
    switch ((int)(quarters - 4 * floor(quarters / 4))) {
    case 0: return (Vec2){cosine, sine};
    case 1: return (Vec2){-sine, cosine};
    case 2: return (Vec2){-cosine, -sine};
    default: return (Vec2){sine, -cosine};
    }
}

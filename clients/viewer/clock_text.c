#include "viewer/clock_text.h"

#include <math.h>
#include <stdio.h>

/* A double has no more digits than this after its first. */
enum { MAX_DIGITS = 16 };

void clock_text_write(char out[NUMBER_SIZE], double t, double dt) {
    double decimals = ceil(-log10(dt) - 1e-9);
    double digits = fmin(fmax(floor(log10(t)) + decimals, 4), MAX_DIGITS);
    int exponent_length = snprintf(NULL, 0, "%.*e", (int)digits, t);
    int plain_length = snprintf(out, NUMBER_SIZE, "%.*f", (int)fmin(fmax(decimals, 1), 99), t);
    if (plain_length > exponent_length) snprintf(out, NUMBER_SIZE, "%.*e", (int)digits, t);
}

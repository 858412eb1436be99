/* Functions that the C library rounds differently from one machine to the next, from + - * / alone.
 * They are good to about 1e-15. */
#pragma once

/* e to the power of -`x`, for `x` from 0 up. */
double exp_minus(double x);

typedef struct {
    double x, y;
} Direction;

/* The unit vector so many degrees anticlockwise from +x. Exact at right angles. */
Direction direction_of(double degrees);

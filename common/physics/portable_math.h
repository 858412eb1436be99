/* Exponentials, sines and cosines that give the same bits on every machine, which the C library's
 * do not. They use only exactly rounded operations, and are accurate to about 1e-15. */
#pragma once

/* Returns e to the power of -`x`. `x` must not be negative. */
double exp_minus(double x);

typedef struct {
    double x, y;
} Vec2;

/* Returns the unit vector at `degrees` anticlockwise from +x. It is exact at multiples of 90. */
Vec2 direction_of(double degrees);

/* The simulated time as the viewer's clock shows it. */
#pragma once

#include "base/number.h"

/* Writes `t` with enough digits to show one tick of `dt` pass. Their number depends on the sizes of
 * `t` and `dt` alone, so that they do not jump about. An exponent is used if it is shorter. */
void clock_text_write(char out[NUMBER_SIZE], double t, double dt);

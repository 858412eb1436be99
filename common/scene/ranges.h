/* The limits on the numbers of a scene. */
#pragma once

/* The ranges that a scene's numbers must lie in. Within them no product in the physics can
 * overflow. Each RANGE_ macro is the initializer of a Range. */
// clang-format off
#define RANGE_LENGTH {.min = 1e-9, .max = 1e12}
#define RANGE_SIGNED {.min = -1e12, .max = 1e12}
#define RANGE_MASS {.min = 1e-30, .max = 1e30}
#define RANGE_TEMPERATURE {.min = 0, .max = 1e30}
#define RANGE_FRACTION {.min = 0, .max = 1}
#define RANGE_TIME {.min = 0, .max = 1e18}
// clang-format on

/* A higher thermal speed could draw a velocity beyond the range that a listed ball may have. */
#define MAX_THERMAL_SPEED 1e11

/* A program's own limit on the number of balls can be raised to this, and no further. */
#define MAX_BALLS 50000000
#define DEFAULT_MAX_BALLS 1000000

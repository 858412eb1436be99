/* The ranges that a scene's numbers must lie in. Within them no product in the physics can
 * overflow. Each RANGE_ macro is the initializer of a Range. */
#pragma once

// clang-format off
#define RANGE_LENGTH {.least = 1e-9, .most = 1e12}
#define RANGE_SIGNED {.least = -1e12, .most = 1e12}
#define RANGE_MASS {.least = 1e-30, .most = 1e30}
#define RANGE_FRACTION {.least = 0, .most = 1}
#define RANGE_TIME {.least = 0, .most = 1e18}
// clang-format on

/* A program's own limit on the number of balls can be raised to this, and no further. */
#define MAX_BALLS 50000000
#define DEFAULT_MAX_BALLS 1000000

/* Reads the particle files of Sedgewick and Wayne's collision exercise. A file has a count, then
 * that many rows of `x y vx vy radius mass red green blue`, for a 1 x 1 box. Any white space
 * separates the numbers. */
#pragma once

#include "scene/scene.h"

/* Errors name the line. On failure `scene` is left empty. */
bool particle_file_read(const char *text, Scene *scene, Error *error);

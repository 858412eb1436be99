/* Reads a CSV of balls. Its header names the columns as a scene names a ball's keys, and each row
 * after it is one ball. */
#pragma once

#include "scene/scene.h"

/* `text` is UTF-8 with "\n" ending its lines. Errors name the line. On failure `scene` is left
 * empty. What was passed over is in the warnings of the scene's list. */
bool csv_file_read(const char *text, Scene *scene, Error *error);

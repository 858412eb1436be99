/* Reads a CSV of balls. Its header names the columns as a scene names a ball's keys, and each row
 * after it is one ball. */
#pragma once

#include "scene/scene.h"

/* `text` is UTF-8 with "\n" ending its lines. Errors name the line. On failure `scene` is left
 * empty. */
bool csv_file_read(const char *text, Scene *scene, Error *error);

/* Says whether one of the first lines of `text` names the columns x and y. */
bool csv_header_exists(const char *text);

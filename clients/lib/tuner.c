#include "lib/tuner.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define SERIAL ",\"serial\":"

bool tuner_admit(Tuner *tuner, const char *text) {
    const char *marks = text + strcspn(text, ",");
    if (!text_starts_with(marks, SERIAL)) return true;
    char *rest;
    uint64_t serial = strtoull(marks + strlen(SERIAL), &rest, 10);
    tuner->published = true;
    if (serial != tuner->serial + 1) tuner_lose(tuner);
    tuner->serial = serial;

    if (tuner->phase == TUNER_FOLLOWING) return !text_starts_with(rest, ",\"repeat\":true");
    if (text_starts_with(text, "{\"type\":\"hello\"")) tuner->phase = TUNER_JOINING;
    if (tuner->phase == TUNER_LOST) return false;
    if (text_starts_with(text, "{\"type\":\"motion\"")) tuner->phase = TUNER_FOLLOWING;
    return true;
}

void tuner_lose(Tuner *tuner) { tuner->phase = TUNER_LOST; }

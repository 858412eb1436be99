/* The colours of the room and its controls, as 0xrrggbb. */
#pragma once

enum {
    WHITE = 0xffffff,
    BLACK = 0x000000,
    ROOM_TOP = 0x171c21,
    ROOM_BOTTOM = 0x0d1013,
    PANEL = 0x1f262d,
    RAISED = 0x29313a,
    SUNKEN = 0x0a0d10,
    OUTLINE = 0x39434e,
    INK = 0xeceff1,
    INK_SOFT = 0x98a3ad,
    GREEN = 0x4cc38a,
    AMBER = 0xf0b849,
    RED = 0xf2766b,
};

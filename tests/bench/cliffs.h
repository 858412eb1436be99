/* Scenes that are hard for a grid or a queue. */
#pragma once

/* Prints what a hit costs in each, as a multiple of its cost in a plain gas of as many balls. */
void cliffs_report(void);

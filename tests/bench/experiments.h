/* Gases with joined sides, pegs, gravity or thermal walls. */
#pragma once

/* Prints what a collision costs in each, as a multiple of its cost in a plain gas. */
void experiments_report(void);

/* Randomness that differs between clients and between runs. */
#pragma once

#include <stdint.h>

uint32_t entropy_bits(void);

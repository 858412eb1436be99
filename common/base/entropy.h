/* Unpredictable bits from the system, for seeds and ids. Code that must be reproducible may not use
 * them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint32_t entropy_u32(void);
/* Fills `out` with `size` - 1 hex digits and a terminator. */
void entropy_hex(char *out, size_t size);

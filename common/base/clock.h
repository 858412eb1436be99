/* The system's clocks. Code that decides takes the time as an argument; only its callers come
 * here. */
#pragma once

#include <stdint.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define NEVER UINT64_MAX

/* Nanoseconds from an arbitrary start; never runs backwards. */
uint64_t clock_now_ns(void);
/* What a time from clock_now_ns() is in UTC milliseconds. */
int64_t clock_utc_ms(uint64_t time_ns);
int64_t clock_utc_us(uint64_t time_ns);

/* A moment of a table's history, as it is written on the command line:
 *
 *     1200                      a seq
 *     2026-12-26T14:05:00Z      a time in UTC, or with an offset such as +01:00
 *     2026-12-26 14:05          a local time
 *     14:05                     the most recent such local time
 *     -5m                       so many seconds (s), minutes (m), hours (h) or days (d) ago
 *
 * Seconds are optional, and may have a fraction. A time means the last state due by then. */
#pragma once

#include "base/error.h"

typedef struct {
    bool is_time;     /* The moment is `at_ms`, and not `seq`. */
    bool is_relative; /* The time depends on the present, as 14:05 and -5m do. */
    uint64_t seq;
    int64_t at_ms; /* Milliseconds since 1970 UTC. It is never negative. */
} Moment;

/* `flag` names the argument in an error, such as "--from". A local time that a change of the clocks
 * skips or repeats is refused. Even after a failure, `is_relative` says whether another present
 * might succeed. */
bool moment_parse(const char *text, const char *flag, Moment *moment, Error *error);
/* Does the same, with `now_ms` as the present. */
bool moment_parse_at(const char *text, const char *flag, int64_t now_ms, Moment *moment,
                     Error *error);

typedef struct {
    char text[40];
} TimeText;

/* Writes a time in the local zone, with its offset, in a form that moment_parse() reads. */
TimeText moment_time_text(int64_t at_ms);

#include "core/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>
#include <uv.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

/* A kind may write BURST lines at once, and earns another each LINE_INTERVAL_NS. */
enum { MOST_KINDS = 32, BURST = 20 };
#define LINE_INTERVAL_NS NS_PER_S

typedef struct {
    const char *event;
    uint64_t paid_until_ns; /* Each line pushes this on; too far ahead, and lines are dropped. */
    uint64_t dropped;
} Allowance;

struct Log {
    FILE *out;
    uint64_t (*now_ns)(void);
    uv_mutex_t lock;
    Allowance kinds[MOST_KINDS];
};

Log *log_create(FILE *out, uint64_t (*now_ns)(void)) {
    Log *log = NEW(Log);
    log->out = out;
    log->now_ns = now_ns;
    uv_mutex_init(&log->lock);
    return log;
}

void log_destroy(Log *log) {
    if (!log) return;
    uv_mutex_destroy(&log->lock);
    free(log);
}

static Allowance *allowance_for(Log *log, const char *event) {
    Allowance *kind = log->kinds;
    while (kind < log->kinds + MOST_KINDS - 1 && kind->event && strcmp(kind->event, event) != 0) {
        kind++;
    }
    kind->event = event;
    return kind;
}

static bool admit(Log *log, const char *event, uint64_t now_ns, uint64_t *dropped) {
    uv_mutex_lock(&log->lock);
    Allowance *kind = allowance_for(log, event);
    if (kind->paid_until_ns < now_ns) kind->paid_until_ns = now_ns;
    bool admitted = kind->paid_until_ns < now_ns + BURST * LINE_INTERVAL_NS;
    if (admitted) kind->paid_until_ns += LINE_INTERVAL_NS;
    *dropped = kind->dropped;
    kind->dropped = admitted ? 0 : kind->dropped + 1;
    uv_mutex_unlock(&log->lock);
    return admitted;
}

static void format_time(char *out, size_t size, int64_t utc_ms) {
    time_t seconds = utc_ms / 1000;
    struct tm parts;
    size_t length = strftime(out, size, "%FT%T", gmtime_r(&seconds, &parts));
    snprintf(out + length, size - length, ".%03dZ", (int)(utc_ms % 1000));
}

void log_event(Log *log, LogLevel level, const char *event, const char *format, ...) {
    static const char *const LEVELS[] = {"info", "warning", "error"};
    uint64_t now_ns = log->now_ns(), dropped;
    if (!admit(log, event, now_ns, &dropped)) return;

    char message[768], time[40];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_make_printable(message);
    format_time(time, sizeof time, clock_utc_ms(now_ns));

    Buffer line = {0};
    buffer_printf(&line, "%s %s %s: %s", time, LEVELS[level], event, message);
    if (dropped) buffer_printf(&line, " (%" PRIu64 " more like this were not logged)", dropped);
    buffer_add_text(&line, "\n");
    fputs(line.data, log->out);
    buffer_free(&line);
}

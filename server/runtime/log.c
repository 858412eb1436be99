#include "server/runtime/log.h"

#include <assert.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>
#include <uv.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

/* Each kind of event may write BURST lines at once, and then one line every LINE_INTERVAL_NS. */
enum { MAX_EVENT_KINDS = 48, BURST = 20 };
#define LINE_INTERVAL_NS NS_PER_S

typedef struct {
    const char *event;
    uint64_t refilled_ns; /* When the whole burst will be available again. */
    uint64_t dropped;
} RateLimit;

struct Log {
    FILE *out;
    LogFormat format;
    uint64_t (*now_ns)(void);
    uv_mutex_t lock;
    RateLimit limits[MAX_EVENT_KINDS];
};

Log *log_create(FILE *out, LogFormat format, uint64_t (*now_ns)(void)) {
    Log *log = NEW(Log);
    log->out = out;
    log->format = format;
    log->now_ns = now_ns;
    uv_mutex_init(&log->lock);
    return log;
}

void log_destroy(Log *log) {
    if (!log) return;
    uv_mutex_destroy(&log->lock);
    free(log);
}

/* If there are more kinds of event than slots, the extra kinds share the last slot. */
static RateLimit *find_rate_limit(Log *log, const char *event) {
    RateLimit *limit = log->limits;
    while (limit < log->limits + MAX_EVENT_KINDS - 1 && limit->event &&
           strcmp(limit->event, event) != 0) {
        limit++;
    }
    limit->event = event;
    return limit;
}

/* A line is shorter than PIPE_BUF, so a pipe that has any room takes all of it. */
static bool has_room(FILE *out) {
    struct pollfd target = {.fd = fileno(out), .events = POLLOUT};
    return target.fd < 0 || poll(&target, 1, 0) != 0;
}

static void format_time(char *out, size_t size, int64_t utc_ms) {
    time_t seconds = utc_ms / 1000;
    struct tm parts;
    size_t length = strftime(out, size, "%FT%T", gmtime_r(&seconds, &parts));
    snprintf(out + length, size - length, ".%03dZ", (int)(utc_ms % 1000));
}

typedef struct {
    char time[40];
    const char *level, *event;
    char message[768];
    uint64_t dropped;
} Line;

static void add_text(Buffer *out, const Line *line) {
    buffer_printf(out, "%s %s %s: %s", line->time, line->level, line->event, line->message);
    if (line->dropped) {
        buffer_printf(out, " (%" PRIu64 " more like this were not logged)", line->dropped);
    }
    buffer_add_text(out, "\n");
}

static void add_json(Buffer *out, const Line *line) {
    buffer_add_string(out, "{\"time\":", line->time);
    buffer_add_string(out, ",\"level\":", line->level);
    buffer_add_string(out, ",\"event\":", line->event);
    buffer_add_string(out, ",\"message\":", line->message);
    if (line->dropped) buffer_add_count(out, ",\"dropped\":", line->dropped);
    buffer_add_text(out, "}\n");
}

static void write_line(Log *log, const Line *line) {
    Buffer text = {0};
    if (log->format == LOG_JSON) {
        add_json(&text, line);
    } else {
        add_text(&text, line);
    }
    fputs(text.data, log->out);
    buffer_free(&text);
}

void log_event(Log *log, LogLevel level, const char *event, const char *format, ...) {
    static const char *const LEVELS[] = {"info", "warning", "error"};
    assert(level < COUNT_OF(LEVELS));
    uv_mutex_lock(&log->lock);
    uint64_t now_ns = log->now_ns();
    RateLimit *limit = find_rate_limit(log, event);
    if (limit->refilled_ns < now_ns) limit->refilled_ns = now_ns;
    if (limit->refilled_ns < now_ns + BURST * LINE_INTERVAL_NS && has_room(log->out)) {
        Line line = {.level = LEVELS[level], .event = event, .dropped = limit->dropped};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(line.message, sizeof line.message, format, arguments);
        va_end(arguments);
        text_make_printable(line.message);
        format_time(line.time, sizeof line.time, clock_utc_ms(now_ns));
        write_line(log, &line);
        limit->refilled_ns += LINE_INTERVAL_NS;
        limit->dropped = 0;
    } else {
        limit->dropped++;
    }
    uv_mutex_unlock(&log->lock);
}

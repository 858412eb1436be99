#include "record.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/entropy.h"
#include "base/text.h"
#include "lib/backoff.h"
#include "log_feed.h"
#include "output.h"
#include "recording/compare.h"
#include "recording/writer.h"
#include "wire/wire.h"

typedef struct {
    RecordOptions options; /* `after` moves to where a recording without a state is to start. */
    Writer *writer;
    Ending ending;       /* Kept up to date, but for its size and opening. */
    Buffer group;        /* Lines that wait for their state. */
    bool new_file;       /* The next group begins a file. */
    bool checking;       /* The server has yet to repeat our last state. */
    bool displaced;      /* The feed was left because the file is not in place. */
    bool greeted;        /* Some connection has worked. */
    uint64_t checkpoint; /* The seq of the latest. */
    uint64_t losses;     /* Since the last that brought a state. */
    Error last_loss;
} Recorder;

static FeedStatus start_over(Recorder *recorder, const char *reason) {
    output_warning("WARNING: THE SERVER'S HISTORY IS NOT THE ONE RECORDED: %s. Going on in a new "
                   "file, from the start of the server's history",
                   reason);
    recorder->ending.seq = 0;
    recorder->ending.label.history[0] = 0;
    recorder->options.has_after = true;
    recorder->options.after = 0;
    recorder->new_file = true;
    recorder->checking = false;
    return FEED_DONE;
}

static FeedStatus take_hello(Recorder *recorder, const cJSON *hello) {
    Label *label = &recorder->ending.label;
    const char *history = json_get_string(hello, "history", "");
    recorder->greeted = true;
    if (label->history[0] && strcmp(history, label->history) != 0) {
        char reason[200];
        snprintf(reason, sizeof reason, "it is %s, not %s", history, label->history);
        return start_over(recorder, reason);
    }
    text_copy(label->history, sizeof label->history, history);
    return FEED_GOES_ON;
}

static FeedStatus take_gap(Recorder *recorder, const cJSON *gap) {
    uint64_t last = recorder->ending.seq;
    uint64_t from = (uint64_t)json_get_number(gap, "from", 0);
    uint64_t to = (uint64_t)json_get_number(gap, "to", 0);
    if (to < last) return FEED_GOES_ON;
    if (recorder->checking || recorder->new_file) buffer_clear(&recorder->group);
    recorder->checking = false;
    if (from <= last) from = last + 1;
    if (from > to) return FEED_GOES_ON;
    output_warning("WARNING: a gap: seq %" PRIu64 " to %" PRIu64 " have expired on the server",
                   from, to);
    /* A file starts with a checkpoint, so the gap goes in the old one, if there is one. */
    if (last > 0 && !writer_is_empty(recorder->writer)) recorder->new_file = false;
    if (!recorder->new_file) wire_gap(&recorder->group, from, to);
    return FEED_GOES_ON;
}

static FeedStatus check_state(Recorder *recorder, const RecordedLine *line) {
    Error difference;
    if (!compare_lines(recorder->ending.state.data, line->text, &difference)) {
        error_prefix(&difference, "our state %" PRIu64 " differs: ", recorder->ending.seq);
        return start_over(recorder, difference.message);
    }
    recorder->checking = false;
    buffer_clear(&recorder->group);
    return recorder->new_file ? FEED_DONE : FEED_GOES_ON;
}

static bool is_full(const Recorder *recorder) {
    const RecordOptions *options = &recorder->options;
    int64_t age_ms = clock_utc_ms(clock_now_ns()) - writer_begun_ms(recorder->writer);
    return (options->rotate_bytes > 0 && writer_size(recorder->writer) >= options->rotate_bytes) ||
           (options->rotate_seconds > 0 && (double)age_ms >= options->rotate_seconds * 1000);
}

/* The seq after which states are wanted. */
static uint64_t position(const Recorder *recorder) {
    return recorder->ending.seq > 0 ? recorder->ending.seq : recorder->options.after;
}

static FeedStatus begin_file(Recorder *recorder, Error *error) {
    if (writer_place(recorder->writer) != FILE_IN_PLACE) return FEED_DONE;
    if (!writer_rotate(recorder->writer, error)) return FEED_FAILED;
    recorder->ending.after = position(recorder);
    recorder->new_file = false;
    return FEED_GOES_ON;
}

/* The first state may be long in coming. Unless a finished file says where to carry on from, the
 * checkpoint and scene must, so they are written at once. */
static FeedStatus keep_opening(Recorder *recorder, Error *error) {
    uint64_t seq = recorder->checkpoint;
    bool state_follows = seq > position(recorder) && seq % recorder->options.every == 0;
    bool rotating = recorder->ending.seq > 0 && writer_has_states(recorder->writer);
    if (!recorder->new_file || recorder->checking || state_follows || rotating ||
        !writer_is_file(recorder->writer))
        return FEED_GOES_ON;
    FeedStatus status = begin_file(recorder, error);
    if (status != FEED_GOES_ON) return status;
    if (!writer_add_opening(recorder->writer, &recorder->group, error)) return FEED_FAILED;
    buffer_clear(&recorder->group);
    return FEED_GOES_ON;
}

static FeedStatus keep_state(Recorder *recorder, const RecordedLine *line, uint64_t seq,
                             Error *error) {
    Writer *writer = recorder->writer;
    FeedStatus status = recorder->new_file ? begin_file(recorder, error) : FEED_GOES_ON;
    if (status != FEED_GOES_ON) return status;
    if (!writer_add(writer, &recorder->group, error)) return FEED_FAILED;
    buffer_clear(&recorder->group);
    recorder->ending.seq = seq;
    buffer_clear(&recorder->ending.state);
    buffer_add(&recorder->ending.state, line->text, line->size);

    uint64_t limit = recorder->options.rotate_bytes;
    bool near = limit > 0 && writer_size(writer) + writer_waiting(writer) >= limit;
    if (near && !writer_flush(writer, error)) return FEED_FAILED;
    recorder->new_file = is_full(recorder);
    /* Only a new connection starts with a checkpoint. */
    return recorder->new_file ? FEED_DONE : FEED_GOES_ON;
}

static FeedStatus on_line(void *user, const RecordedLine *line, const LineHead *head,
                          Error *error) {
    Recorder *recorder = user;
    if (line_is(head, "hello") || line_is(head, "gap")) {
        cJSON *message = json_parse(line->text, line->size, error);
        FeedStatus status =
            line_is(head, "gap") ? take_gap(recorder, message) : take_hello(recorder, message);
        cJSON_Delete(message);
        return status;
    }
    if (line_is(head, "checkpoint")) recorder->checkpoint = head->seq;
    if (line_is(head, "checkpoint") && !recorder->options.has_after) {
        recorder->options.has_after = true; /* "Now" must not move if the link breaks. */
        recorder->options.after = head->seq - 1;
    }
    buffer_add(&recorder->group, line->text, line->size);
    buffer_add_text(&recorder->group, "\n");
    if (line_is(head, "scene")) return keep_opening(recorder, error);
    if (!line_is(head, "state")) return FEED_GOES_ON;
    if (recorder->losses > 0) output_warning("connected; going on from seq %" PRIu64, head->seq);
    recorder->losses = 0;
    return recorder->checking ? check_state(recorder, line)
                              : keep_state(recorder, line, head->seq, error);
}

static bool on_pause(void *user, Error *error) {
    Recorder *recorder = user;
    recorder->displaced = writer_place(recorder->writer) != FILE_IN_PLACE;
    return !recorder->displaced && writer_tend(recorder->writer, clock_now_ns(), error);
}

/* Begins the file anew if someone has moved or deleted it. */
static bool keep_place(Recorder *recorder, Error *error) {
    FilePlace place = writer_place(recorder->writer);
    recorder->displaced = false;
    if (place == FILE_IN_PLACE) return true;
    if (place == FILE_LOST && recorder->ending.seq > 0 && writer_has_states(recorder->writer)) {
        recorder->ending.seq = 0;
        recorder->options.has_after = true;
        recorder->options.after = recorder->ending.after;
        recorder->checking = false;
    }
    output_warning(
        "WARNING: %s HAS BEEN %s. Going on in a new file of that name, after seq %" PRIu64,
        recorder->options.path, place == FILE_LOST ? "DELETED OR CUT SHORT" : "MOVED AWAY",
        position(recorder));
    recorder->new_file = true;
    return writer_replace(recorder->writer, error);
}

static FeedStatus connect_once(Recorder *recorder, int signals, Error *error) {
    const RecordOptions *options = &recorder->options;
    if (!keep_place(recorder, error)) return FEED_FAILED;
    uint64_t last = recorder->ending.seq;
    if (last == 0) recorder->new_file = true; /* The feed's opening takes the place of ours. */
    Buffer query = {0};
    buffer_add_count(&query, "every=", options->every);
    if (last > 0 || options->has_after)
        buffer_add_count(&query, "&after=", last > 0 ? last - recorder->checking : options->after);
    /* So that another history is refused as that, and not for its seq. */
    const char *history = recorder->ending.label.history;
    if (history[0] && !history[strspn(history, "0123456789abcdef")])
        buffer_printf(&query, "&history=%s", history);
    buffer_clear(&recorder->group);
    LogFeed feed = {options->address, query.data, signals, on_line, on_pause, recorder};
    FeedStatus status = log_feed_follow(&feed, error);
    buffer_free(&query);
    return recorder->displaced ? FEED_DONE : status;
}

/* Decides what a lost link means, and waits if it is worth trying again. */
static FeedStatus recover(Recorder *recorder, int signals, Error *error) {
    bool begun = recorder->greeted || recorder->ending.seq > 0 || recorder->ending.opening > 0;
    if (error->code == ERROR_CONFLICT && begun) return start_over(recorder, error->message);
    bool may_pass = error->code == ERROR_UNAVAILABLE || (error->code == ERROR_NOT_FOUND && begun);
    if (!may_pass) return FEED_FAILED;
    if (recorder->losses == 0 || strcmp(error->message, recorder->last_loss.message) != 0)
        output_warning("%s; trying again", error->message);
    recorder->last_loss = *error;
    recorder->checking = recorder->ending.seq > 0;
    if (!writer_sync(recorder->writer, error)) return FEED_FAILED;
    int wait_ms = (int)backoff_ms(recorder->losses++, entropy_u32());
    bool stopped = poll(&(struct pollfd){.fd = signals, .events = POLLIN}, 1, wait_ms) > 0;
    return stopped ? FEED_STOPPED : FEED_DONE;
}

/* At the end it is too late to fetch anything again. */
static bool check_kept(const Recorder *recorder, Error *error) {
    const char *path = recorder->options.path;
    FilePlace place = writer_place(recorder->writer);
    if (place == FILE_MOVED) output_warning("WARNING: %s HAS BEEN MOVED AWAY", path);
    return place != FILE_LOST ||
           error_set(error, ERROR_NOT_FOUND, "%s has been deleted or cut short", path);
}

static bool keep_recording(Recorder *recorder, Error *error) {
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    sigprocmask(SIG_BLOCK, &stopping, NULL);
    int signals = signalfd(-1, &stopping, SFD_CLOEXEC);
    if (signals < 0)
        return error_set(error, ERROR_UNAVAILABLE, "cannot watch for signals: %s", strerror(errno));
    FeedStatus status;
    do {
        status = connect_once(recorder, signals, error);
        if (status == FEED_LOST) status = recover(recorder, signals, error);
    } while (status == FEED_DONE);
    close(signals);
    Error lesser;
    bool stopped = status == FEED_STOPPED;
    return writer_sync(recorder->writer, stopped ? error : &lesser) && stopped &&
           check_kept(recorder, error);
}

static bool check_fit(const Recorder *recorder, Error *error) {
    const RecordOptions *options = &recorder->options;
    const Label *label = &recorder->ending.label;
    const char *table = options->address->table[0] ? options->address->table : "main";
    if (!writer_is_file(recorder->writer) &&
        (options->rotate_bytes > 0 || options->rotate_seconds > 0))
        return error_invalid(error, "", "%s is not a file, so it cannot be rotated", options->path);
    if (label->every == 0) return true;
    if (strcmp(label->table, table) != 0) {
        return error_invalid(error, "", "%s is a recording of table %s, not %s", options->path,
                             label->table, table);
    }
    return label->every == options->every ||
           error_invalid(error, "", "%s was recorded with --every %" PRIu64 ", not %" PRIu64,
                         options->path, label->every, options->every);
}

bool record_table(const RecordOptions *options, Error *error) {
    /* These two become errors of write(). */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    Recorder recorder = {.options = *options};
    recorder.writer = writer_open(options->path, &recorder.ending, error);
    bool ok = recorder.writer && check_fit(&recorder, error) && writer_trim(recorder.writer, error);
    if (ok) {
        recorder.checking = recorder.ending.seq > 0;
        recorder.new_file = writer_is_empty(recorder.writer) || is_full(&recorder);
        if (recorder.checking || recorder.ending.opening > 0) {
            recorder.options.has_after = true;
            recorder.options.after = recorder.ending.after;
            output_warning("carrying on %s after seq %" PRIu64 "%s", options->path,
                           position(&recorder),
                           options->has_after ? "; --after is only for a new recording" : "");
        }
        ok = keep_recording(&recorder, error);
    }
    writer_close(recorder.writer);
    buffer_free(&recorder.ending.state);
    buffer_free(&recorder.group);
    return ok;
}

/* `carom export` prints a range of states, from recordings or from a server's history, as CSV rows
 * or JSON lines. It warns of gaps, and fails if the range holds no state. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "lib/http.h"
#include "log_feed.h"
#include "output.h"
#include "verbs.h"
#include "wire/csv.h"

typedef struct {
    uint64_t from, to, every; /* The range includes both `from` and `to`. */
    bool csv;

    RecordingLabel source;
    Buffer scene_text;
    cJSON *scene;  /* Its list of balls points into `scene_text`. */
    Buffer bodies; /* For each ball of the scene, its columns of the CSV and a zero byte. */
    bool scene_is_new;
    uint64_t first, last; /* The first and the latest seq that were read, or 0. */
    uint64_t count;       /* The number of states written. */
    bool pipe_closed;
    bool with_spin; /* The CSV has the columns for spin. */
    Buffer pending; /* Lines that will be written together with the next state. */
    Buffer text;
} Export;

static bool add_numbers(Buffer *out, const cJSON *object, Names keys, Error *error) {
    for (size_t i = 0; i < keys.count; i++) {
        const char *key = names_at(keys, i);
        const cJSON *item = json_get(object, key);
        if (!cJSON_IsNumber(item)) return json_unexpected(item, key, "a number", error);
        buffer_add_number(out, "", item->valuedouble);
        buffer_add_text(out, ",");
    }
    return true;
}

static bool add_body(Buffer *out, const cJSON *listed, Error *error) {
    static const char *const BODY[] = {"radius", "mass"};
    if (!add_numbers(out, listed, NAMES(BODY), error)) return false;
    const char *color = json_get_string(listed, "color", "");
    if (color[0] != '#' || color[1 + strspn(color + 1, "0123456789abcdefABCDEF")] != 0)
        return json_unexpected(json_get(listed, "color"), "color", "like #ff8000", error);
    buffer_add(out, color, strlen(color) + 1);
    return true;
}

/* Fills `bodies`, unless that has been done for this scene. */
static bool read_bodies(Export *export, Error *error) {
    const cJSON *list = json_get(export->scene, "balls"), *listed;
    if (export->bodies.size > 0 || !json_is_list(list)) return true;
    JsonItems items = json_items(list);
    bool ok = json_items_next(&items, &listed, error);
    while (ok && listed)
        ok = add_body(&export->bodies, listed, error) && json_items_next(&items, &listed, error);
    json_items_end(&items);
    return ok;
}

/* `offset` is where the ball's columns are in `bodies`. It is moved on to the next ball's. */
static bool add_ball(Export *export, const cJSON *ball, size_t *offset, Error *error) {
    static const char *const MOTION[] = {"id", "x", "y", "vx", "vy"};
    if (*offset == export->bodies.size)
        return error_invalid(error, "", "no scene before this state lists its balls");
    if (!add_numbers(&export->text, ball, NAMES(MOTION), error)) return false;
    const char *body = export->bodies.data + *offset;
    buffer_add_text(&export->text, body);
    *offset += strlen(body) + 1;
    return true;
}

/* A disk has no spin, so its columns are zero. */
static void add_spin(Buffer *out, const cJSON *ball) {
    csv_add_spin(out,
                 (Spin){json_get_number(ball, "wx", 0), json_get_number(ball, "wy", 0),
                        json_get_number(ball, "wz", 0), cJSON_IsTrue(json_get(ball, "pocketed"))});
}

/* The first state decides the columns. Fails if a later state needs more of them. */
static bool check_columns(Export *export, const cJSON *state, Error *error) {
    bool on_cloth = strcmp(json_get_string(export->scene, "model", ""), "cloth") == 0;
    if (export->count == 0) {
        export->with_spin = on_cloth;
        buffer_add_text(&export->text, "seq,run,");
        csv_add_state_header(&export->text, on_cloth);
    }
    return export->with_spin || !on_cloth ||
           error_invalid(error, "",
                         "the table changes to cloth, whose rows have more columns: export the "
                         "rest with --from %.0f",
                         json_get_number(state, "seq", 0));
}

/* The rows hold the recorded numbers and nothing is computed again, so a file that fails to verify
 * can still be exported. */
static bool add_rows(Export *export, const cJSON *state, Error *error) {
    static const char *const STATE_COLUMNS[] = {"seq", "run", "tick", "t"};
    if (!check_columns(export, state, error)) return false;
    const cJSON *balls = json_get(state, "balls"), *ball = NULL;
    if (!json_is_list(balls)) return json_unexpected(balls, "balls", "a list", error);
    JsonItems items = json_items(balls);
    Buffer prefix = {0};
    bool ok = read_bodies(export, error) &&
              add_numbers(&prefix, state, NAMES(STATE_COLUMNS), error) &&
              json_items_next(&items, &ball, error);
    for (size_t offset = 0; ok && ball; ok = ok && json_items_next(&items, &ball, error)) {
        buffer_add(&export->text, prefix.data, prefix.size);
        ok = add_ball(export, ball, &offset, error);
        if (export->with_spin) add_spin(&export->text, ball);
        buffer_add_text(&export->text, "\n");
    }
    json_items_end(&items);
    buffer_free(&prefix);
    return ok;
}

static void add_line(Export *export, const RecordedLine *line) {
    if (export->scene_is_new) {
        json_write(&export->pending, export->scene);
        buffer_add_text(&export->pending, "\n");
    }
    export->scene_is_new = false;
    buffer_add(&export->pending, line->text, line->size);
    buffer_add_text(&export->pending, "\n");
}

static bool flush(void *user, Error *error) {
    Export *export = user;
    if (output_flush(error)) return true;
    export->pipe_closed = errno == EPIPE || errno == ECONNRESET;
    return false;
}

static bool write_state(Export *export, const RecordedLine *line, Error *error) {
    cJSON *state = line_parse(line->text, line->size, error);
    buffer_clear(&export->text);
    if (!export->csv) {
        add_line(export, line);
        buffer_add(&export->text, export->pending.data, export->pending.size);
        buffer_clear(&export->pending);
    }
    bool ok = state && (!export->csv || add_rows(export, state, error));
    cJSON_Delete(state);
    if (!ok) return false;
    export->count++;
    size_t size = export->text.size;
    return fwrite(export->text.data, 1, size, stdout) == size || flush(export, error);
}

static void warn_of_jump(const Export *export, uint64_t seq) {
    uint64_t last = export->last;
    if (last > 0 && seq <= last) {
        output_warning("WARNING: seq goes back from %" PRIu64 " to %" PRIu64, last, seq);
    } else if (last > 0 && seq > last + export->source.every && seq > export->from &&
               last < export->to) {
        output_warning("WARNING: a gap: no states between seq %" PRIu64 " and %" PRIu64, last, seq);
    } else if (last == 0 && export->from > 0 && seq >= export->from + export->source.every) {
        output_warning("WARNING: there are no states before seq %" PRIu64, seq);
    }
}

static FeedStatus handle_state(Export *export, const RecordedLine *line, uint64_t seq,
                               Error *error) {
    if (seq == NO_SEQ) {
        error_invalid(error, "seq", "a state has no seq");
        return FEED_FAILED;
    }
    warn_of_jump(export, seq);
    if (export->first == 0) export->first = seq;
    export->last = seq;
    if (export->pending.size > 0 && seq < export->from) {
        buffer_clear(&export->pending);
        export->scene_is_new = true;
    }
    bool wanted = seq >= export->from && seq <= export->to && seq % export->every == 0;
    if (wanted && !write_state(export, line, error)) return FEED_FAILED;
    return seq < export->to ? FEED_CONTINUE : FEED_DONE;
}

static FeedStatus on_line(void *user, const RecordedLine *line, const LineHead *head,
                          Error *error) {
    Export *export = user;
    if (line_is(head, "state")) return handle_state(export, line, head->seq, error);
    if (line_is(head, "checkpoint"))
        return label_parse(line->text, line->size, &export->source, error) ? FEED_CONTINUE
                                                                           : FEED_FAILED;
    if (head->seq != NO_SEQ && !line_is(head, "command") && !line_is(head, "cut"))
        output_warning("seq %" PRIu64 ": a line of type \"%s\" is left out", head->seq, head->type);
    if (line_is(head, "pocket") && !export->csv) add_line(export, line);
    if (!line_is(head, "scene")) return FEED_CONTINUE;
    cJSON_Delete(export->scene);
    buffer_clear(&export->bodies);
    buffer_clear(&export->scene_text);
    buffer_add(&export->scene_text, line->text, line->size);
    export->scene = line_parse(export->scene_text.data, line->size, error);
    export->scene_is_new = true;
    return export->scene ? FEED_CONTINUE : FEED_FAILED;
}

static bool finish(Export *export, bool ok, Error *error) {
    ok = (ok && flush(export, error)) || export->pipe_closed;
    clearerr(stdout); /* flush() has already dealt with any failure to write. */
    cJSON_Delete(export->scene);
    buffer_free(&export->scene_text);
    buffer_free(&export->bodies);
    buffer_free(&export->text);
    buffer_free(&export->pending);
    if (!ok || export->count > 0) return ok;
    if (export->first == 0) return error_set(error, ERROR_NOT_FOUND, "there are no states");
    return error_set(error, ERROR_NOT_FOUND,
                     "no state is in that range; the first is seq %" PRIu64
                     ", and the last read is %" PRIu64,
                     export->first, export->last);
}

static FeedStatus export_file(Export *export, const char *path, Error *error) {
    Reader *reader = reader_open(path, error);
    if (!reader) return FEED_FAILED;
    FeedStatus status = FEED_CONTINUE;
    ReadStatus read = READ_LINE;
    RecordedLine line = {0};
    while (status == FEED_CONTINUE && (read = reader_next(reader, &line, error)) == READ_LINE) {
        LineHead head;
        status = line_head(line.text, line.size, &head, error)
                     ? on_line(export, &line, &head, error)
                     : FEED_FAILED;
    }
    reader_close(reader);
    if (status == FEED_FAILED && !ferror(stdout))
        error_prefix(error, "%s, line %" PRIu64 ": ", path, line.number);
    if (read == READ_TORN) output_warning("%s has a torn end, which is left out", path);
    return read == READ_FAILED ? FEED_FAILED : status;
}

static bool export_files(Export *export, const char **paths, Error *error) {
    export->source.every = 1;
    FeedStatus status = FEED_CONTINUE;
    for (; *paths && status == FEED_CONTINUE; paths++) status = export_file(export, *paths, error);
    return finish(export, status != FEED_FAILED, error);
}

static bool export_history(Export *export, const Address *address, Error *error) {
    cJSON *history = http_request(address, "GET", "api/history", NULL, NULL, error);
    if (!history) return false;
    uint64_t first = (uint64_t)json_get_number(history, "first", 1);
    uint64_t last = (uint64_t)json_get_number(history, "last", 0);
    uint64_t from = export->from > first ? export->from : first;
    uint64_t to = export->to < last ? export->to : last;
    export->source.every = export->every;
    export->to = to - to % export->every;

    Buffer query = {0};
    buffer_printf(
        &query, "types=scene,state,pocket,heartbeat&every=%" PRIu64 "&after=%" PRIu64 "&history=%s",
        export->every, from - 1, json_get_string(history, "history", ""));
    cJSON_Delete(history);
    LogFeed feed = {address, query.data, -1, on_line, flush, export};
    bool ok =
        from <= export->to
            ? log_feed_follow(&feed, error) == FEED_DONE
            : error_set(error, ERROR_NOT_FOUND,
                        "no state is in that range; the server has seq %" PRIu64 " to %" PRIu64,
                        first, last);
    buffer_free(&query);
    return finish(export, ok, error);
}

bool verb_export(CommandLine *args, Error *error) {
    Export export = {.to = (uint64_t)JSON_MAX_COUNT, .every = 1};
    bool usable = command_line_count(args, FLAG_FROM, 0, &export.from, error) &&
                  command_line_count(args, FLAG_TO, (double)export.from, &export.to, error) &&
                  command_line_count(args, FLAG_EVERY, 1, &export.every, error) &&
                  command_line_wants_csv(args, &export.csv, error);
    if (!usable) return command_line_misused(args);
    signal(SIGPIPE, SIG_IGN);
    return args->word_count > 0 ? export_files(&export, args->words, error)
                                : export_history(&export, &args->address, error);
}

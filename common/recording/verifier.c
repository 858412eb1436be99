#include "recording/verifier.h"

#include <inttypes.h>
#include <string.h>

#include "recording/compare.h"
#include "wire/wire.h"

enum { WORK_PER_STEP = 1 << 20 };

static uint64_t current_seq(const Verifier *verifier) { return verifier->replay.table->status.seq; }

static uint64_t drops_computed(const Verifier *verifier) {
    return world_stats(verifier->replay.table->world).drops;
}

/* Computes up to `seq`, but stops after a tick with a drop whose pocket line has not been read. */
static bool compute_to_drop(Verifier *verifier, uint64_t seq, Error *error) {
    Replay *replay = &verifier->replay;
    while (current_seq(verifier) < seq &&
           (replay->stepping || verifier->drops == drops_computed(verifier))) {
        if (replay_step(replay, WORK_PER_STEP, error) == REPLAY_FAILED) return false;
        if (entries_find(&replay->latest, ENTRY_RUN)) verifier->drops = drops_computed(verifier);
    }
    return true;
}

static bool compute_to(Verifier *verifier, uint64_t seq, Error *error) {
    return compute_to_drop(verifier, seq, error) &&
           (verifier->drops == drops_computed(verifier) ||
            error_invalid(error, "", "a pocket line of seq %" PRIu64 " is missing",
                          current_seq(verifier)));
}

static const char *encode_current(const Replay *replay,
                                  void (*write)(Buffer *, const State *, WireStyle), Buffer *out) {
    State *state = replay_state(replay);
    buffer_clear(out);
    write(out, state, (WireStyle){.exact = true});
    state_release(state);
    return out->data;
}

/* Compares a line with `expected`. A difference is reported as that of `what`, followed by the
 * current seq. */
static bool check_line(const Verifier *verifier, const char *text, const char *what, Error *error) {
    if (compare_lines(text, verifier->expected.data, error)) return true;
    return error->code == ERROR_INVALID &&
           error_prefix(error, "%s %" PRIu64 " differs: ", what, current_seq(verifier));
}

/* Fails if a line of `seq` skips a state. */
static bool check_no_gap(Verifier *verifier, uint64_t seq, Error *error) {
    if (verifier->optional && seq > verifier->due) verifier->due += verifier->label.every;
    verifier->optional = false;
    return seq <= verifier->due ||
           error_invalid(error, "seq", "a gap: state %" PRIu64 " is missing; this is seq %" PRIu64,
                         verifier->due, seq);
}

static bool take_state(Verifier *verifier, const char *text, uint64_t seq, Error *error) {
    if (seq == NO_SEQ) return error_invalid(error, "seq", "a state has no seq");
    if (!check_no_gap(verifier, seq, error)) return false;
    if (seq < verifier->due) {
        return error_invalid(error, "seq",
                             "state %" PRIu64 " is a repeat or out of order; %" PRIu64 " was due",
                             seq, verifier->due);
    }
    if (!compute_to(verifier, seq, error)) return false;
    encode_current(&verifier->replay, wire_state, &verifier->expected);
    if (!check_line(verifier, text, "state", error)) return false;
    if (verifier->scene_revision != verifier->replay.table->status.scene_revision)
        return error_invalid(error, "", "the scene of state %" PRIu64 " is missing", seq);
    if (verifier->states++ == 0) verifier->first = seq;
    verifier->last = seq;
    verifier->due += verifier->label.every;
    return true;
}

/* A scene has no seq: it belongs to the command or checkpoint before it. */
static bool take_scene(Verifier *verifier, const char *text, Error *error) {
    if (!compute_to(verifier, verifier->entry_seq, error)) return false;
    verifier->scene_revision = verifier->replay.table->status.scene_revision;
    encode_current(&verifier->replay, wire_scene, &verifier->expected);
    return check_line(verifier, text, "the scene of seq", error);
}

/* A pocket line has no seq either. It describes the next drop, which is due by the next state. */
static bool take_pocket(Verifier *verifier, const char *text, Error *error) {
    uint64_t latest = verifier->due + (verifier->optional ? verifier->label.every : 0);
    if (!compute_to_drop(verifier, latest, error)) return false;
    State *state = replay_state(&verifier->replay);
    buffer_clear(&verifier->expected);
    bool dropped = verifier->drops < state->stats.drops &&
                   wire_drop(&verifier->expected, state, ++verifier->drops);
    state_release(state);
    if (!dropped)
        return error_invalid(error, "", "a pocket line too many: no ball drops by seq %" PRIu64,
                             latest);
    return check_line(verifier, text, "a pocket line of seq", error);
}

/* Base64 text can end in spare bits, which decoding ignores, so only encoding its last group again
 * shows whether they were altered. */
static bool check_base64(const cJSON *message, const Entry *entry, Error *error) {
    if (entry->kind != ENTRY_RUN) return true;
    const char *data = json_get_string(message, "data", "");
    size_t groups = entry->body.size / 3;
    Buffer end = {0};
    buffer_add_base64(&end, entry->body.data + 3 * groups, entry->body.size % 3);
    bool same = strlen(data) == 4 * groups + end.size && strcmp(data + 4 * groups, end.data) == 0;
    buffer_free(&end);
    return same || error_invalid(error, "data", "a checkpoint is damaged");
}

static bool start_replay(Verifier *verifier, const Entry *checkpoint, const RecordingLabel *label,
                         Error *error) {
    verifier->label = *label;
    verifier->due = (checkpoint->seq + label->every - 1) / label->every * label->every;
    verifier->optional = verifier->due == checkpoint->seq;
    if (!replay_begin(&verifier->replay, checkpoint, error)) return false;
    verifier->drops = drops_computed(verifier);
    return true;
}

/* Each further file starts with a checkpoint, which must match the state computed so far. */
static bool check_continuation(Verifier *verifier, const Entry *checkpoint, Error *error) {
    Buffer recorded = {0};
    encode_current(&verifier->replay, wire_state, &verifier->expected);
    bool ok = replay_begin(&verifier->replay, checkpoint, error) &&
              check_line(verifier, encode_current(&verifier->replay, wire_state, &recorded),
                         "the checkpoint of seq", error);
    buffer_free(&recorded);
    verifier->scene_revision = 0;
    return ok;
}

static bool queue_entry(Verifier *verifier, List *entries, Error *error) {
    const Entry *entry = CONTAINER_OF(entries->first, Entry, link);
    if (!check_no_gap(verifier, entry->seq, error)) return false;
    bool in_order = entry->seq > verifier->entry_seq ||
                    (entry->seq == verifier->entry_seq && entry->kind > verifier->entry_kind);
    if (!in_order || entry->seq <= current_seq(verifier)) {
        return error_invalid(error, "seq",
                             "seq %" PRIu64 " is a repeat or out of order; %" PRIu64 " was due",
                             entry->seq, verifier->due);
    }
    verifier->commands += entry->kind == ENTRY_COMMAND;
    list_append(&verifier->replay.upcoming, list_take(entries));
    return true;
}

static bool take_checkpoint(Verifier *verifier, const RecordingLabel *label, List *entries,
                            Error *error) {
    const Entry *entry = CONTAINER_OF(entries->first, Entry, link);
    const RecordingLabel *ours = &verifier->label;
    if (!verifier->replay.table) return start_replay(verifier, entry, label, error);
    if (strcmp(label->table, ours->table) != 0 || strcmp(label->history, ours->history) != 0 ||
        label->every != ours->every) {
        return error_invalid(error, "",
                             "this does not join up: it is table %s, history %s, every %" PRIu64
                             ", after table %s, history %s, every %" PRIu64,
                             label->table, label->history, label->every, ours->table, ours->history,
                             ours->every);
    }
    return entry->seq == current_seq(verifier) ? check_continuation(verifier, entry, error)
                                               : queue_entry(verifier, entries, error);
}

/* Reads a line other than a state, scene or pocket into `entries`, if it is an entry. */
static bool read_other(const cJSON *message, const RecordedLine *line, const LineHead *head,
                       List *entries, Error *error) {
    if (!entry_read(message, entries, error)) return false;
    if (line_is(head, "gap")) {
        return error_invalid(error, "", "a gap: seq %.0f to %.0f had expired on the server",
                             json_get_number(message, "from", 0),
                             json_get_number(message, "to", 0));
    }
    if (!entries->first) {
        return head->seq == NO_SEQ ||
               error_invalid(error, "type", "\"%s\" is no type that this release knows",
                             head->type);
    }
    return compare_last_digits(line->text, error) &&
           check_base64(message, CONTAINER_OF(entries->first, Entry, link), error);
}

static bool take_other(Verifier *verifier, const RecordedLine *line, const LineHead *head,
                       Error *error) {
    cJSON *message = line_parse(line->text, line->size, error);
    List entries = {0};
    bool ok = message && read_other(message, line, head, &entries, error);
    const Entry *entry = entries.first ? CONTAINER_OF(entries.first, Entry, link) : NULL;
    bool checkpoint = entry && entry->kind == ENTRY_RUN;
    RecordingLabel label;
    ok = ok && (!checkpoint || label_read(message, &label, error));
    /* A checkpoint's text is freed before its table is built. */
    cJSON_Delete(message);
    if (ok && entry) {
        ok = checkpoint ? take_checkpoint(verifier, &label, &entries, error)
                        : queue_entry(verifier, &entries, error);
        verifier->entry_seq = entry->seq;
        verifier->entry_kind = entry->kind;
    }
    entries_clear(&entries);
    return ok;
}

void verifier_next_file(Verifier *verifier) { verifier->file_begun = false; }

bool verifier_take(Verifier *verifier, const RecordedLine *line, Error *error) {
    LineHead head;
    if (memchr(line->text, 0, line->size)) return error_invalid(error, "", "this is not text");
    if (!line_head(line->text, line->size, &head, error)) return false;
    /* A feed that was saved directly also has these messages. */
    if (line_is(&head, "hello") || line_is(&head, "heartbeat")) return true;
    if (!verifier->file_begun && !line_is(&head, "checkpoint") && !line_is(&head, "gap"))
        return error_invalid(error, "", "a recording starts with a checkpoint, not a %s",
                             head.type);
    verifier->file_begun = true;
    if (line_is(&head, "state")) return take_state(verifier, line->text, head.seq, error);
    if (line_is(&head, "scene")) return take_scene(verifier, line->text, error);
    if (line_is(&head, "pocket")) return take_pocket(verifier, line->text, error);
    return take_other(verifier, line, &head, error);
}

void verifier_clear(Verifier *verifier) {
    replay_clear(&verifier->replay);
    buffer_free(&verifier->expected);
}

#include "recording/verifier.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "wire/wire.h"

/* Comparing a recorded line with the expected one. */

enum { DIGITS_ALWAYS_KEPT = 15, MAX_DIGITS = 40 };

/* The fields that each model has had since its first release, which neither line may lack. Do not
 * list a field that is added later, because older recordings do not have it. */
// clang-format off
static const char *const FIRST_FIELDS[] = {
    "type", "seq", "run", "tick", "t", "dt", "running", "reason", "hash", "stats", "collisions",
    "wall_hits", "energy", "momentum", "wall_impulse", "safeguards", "balls", "id", "x", "y", "vx",
    "vy", "name", "model", "description", "width", "height", "n", "listed", "seed", "restitution",
    "tick_hz", "radius", "mass", "wall_restitution", "color", "wx", "wy", "wz", "pocketed",
    "striped", "ball", "pocket", "pockets", "outline", "cushions", "slide_friction",
    "roll_friction", "wall_friction", "ball_friction", "spin_decay"};
// clang-format on

static bool is_required(const char *key) { return names_find(NAMES(FIRST_FIELDS), key) >= 0; }

static void describe(Buffer *out, const cJSON *item) {
    if (!item) {
        buffer_add_text(out, "absent");
    } else if (cJSON_IsObject(item) || cJSON_IsArray(item)) {
        buffer_add_text(out, cJSON_IsObject(item) ? "an object" : "a list");
    } else {
        json_write(out, item);
    }
}

static bool report_difference(const cJSON *recorded, const cJSON *expected, Error *error) {
    Buffer text = {0};
    describe(&text, recorded);
    buffer_add_text(&text, ", but should be ");
    describe(&text, expected);
    error_invalid(error, "", " is %s", text.data);
    buffer_free(&text);
    return false;
}

static bool compare(const cJSON *recorded, const cJSON *expected, Error *error);

/* NOLINTBEGIN(misc-no-recursion): json_parse() bounds the depth. */
static bool compare_members(const cJSON *recorded, const cJSON *expected, const char *dot,
                            Error *error) {
    for (const cJSON *member = recorded->child; member; member = member->next) {
        const char *key = member->string;
        const cJSON *other = json_get(expected, key);
        if (strcmp(key, "at") == 0 || (!other && !is_required(key))) continue;
        if (!compare(member, other, error)) return error_prefix(error, "%s%s", dot, key);
    }
    for (const cJSON *member = expected->child; member; member = member->next) {
        if (json_get(recorded, member->string) || !is_required(member->string)) continue;
        report_difference(NULL, member, error);
        return error_prefix(error, "%s%s", dot, member->string);
    }
    return true;
}

static bool compare_items(const cJSON *recorded, const cJSON *expected, Error *error) {
    size_t index = 0;
    while (recorded && expected) {
        if (!compare(recorded, expected, error)) return error_prefix(error, "[%zu]", index);
        recorded = recorded->next;
        expected = expected->next;
        index++;
    }
    if (!recorded && !expected) return true;
    report_difference(recorded, expected, error);
    return error_prefix(error, "[%zu]", index);
}

static bool compare(const cJSON *recorded, const cJSON *expected, Error *error) {
    if (!recorded || !expected || recorded->type != expected->type)
        return report_difference(recorded, expected, error);
    if (cJSON_IsObject(recorded)) return compare_members(recorded, expected, ".", error);
    if (cJSON_IsArray(recorded)) return compare_items(recorded->child, expected->child, error);
    /* cJSON_Compare() would let numbers differ a little. */
    bool same = cJSON_IsNumber(recorded) ? recorded->valuedouble == expected->valuedouble
                                         : cJSON_Compare(recorded, expected, true);
    return same || report_difference(recorded, expected, error);
}
/* NOLINTEND(misc-no-recursion) */

/* Nearly all lines are exactly as the server wrote them, and can be compared without parsing. */
static bool same_except_at(const char *recorded, const char *expected) {
    static const char AT[] = ",\"at\":";
    const char *ours = strstr(recorded, AT), *theirs = strstr(expected, AT);
    if (!ours || !theirs || ours - recorded != theirs - expected ||
        memcmp(recorded, expected, (size_t)(ours - recorded)) != 0)
        return false;
    ours += strlen(AT);
    theirs += strlen(AT);
    if (!isdigit((unsigned char)*ours)) return false;
    ours += strspn(ours, "0123456789");
    theirs += strspn(theirs, "0123456789");
    size_t size = strcspn(theirs, "\n");
    return strncmp(ours, theirs, size) == 0 && ours[size] == 0;
}

bool compare_lines(const char *recorded, const char *expected, Error *error) {
    if (same_except_at(recorded, expected)) return true;
    cJSON *ours = json_parse(recorded, strlen(recorded), error);
    cJSON *theirs = ours ? json_parse(expected, strlen(expected), error) : NULL;
    bool same = ours && theirs && compare_members(ours, theirs, "", error) &&
                compare_last_digits(recorded, error);
    cJSON_Delete(ours);
    cJSON_Delete(theirs);
    return same;
}

/* Copies a number's digits, without the zeros at either end, and counts them. */
static int significant_digits(const char *number, char digits[MAX_DIGITS + 1]) {
    int count = 0;
    for (const char *c = number; count < MAX_DIGITS && (isdigit((unsigned char)*c) || *c == '.');
         c++) {
        if (*c != '.' && (count > 0 || *c != '0')) digits[count++] = *c;
    }
    while (count > 0 && digits[count - 1] == '0') count--;
    digits[count] = 0;
    return count;
}

static bool is_correctly_rounded(const char *number, double value) {
    char digits[MAX_DIGITS + 1], correct_digits[MAX_DIGITS + 1], correct[2 * MAX_DIGITS];
    int count = significant_digits(number, digits);
    if (count <= DIGITS_ALWAYS_KEPT || count >= MAX_DIGITS) return true;
    snprintf(correct, sizeof correct, "%.*e", count - 1, value);
    significant_digits(correct, correct_digits);
    return strcmp(digits, correct_digits) == 0;
}

bool compare_last_digits(const char *text, Error *error) {
    bool quoted = false;
    for (const char *c = text; *c; c++) {
        if (*c == '"') quoted = !quoted;
        if (quoted && *c == '\\' && c[1]) c++;
        if (quoted || !isdigit((unsigned char)*c)) continue;
        char *end;
        if (!is_correctly_rounded(c, strtod(c, &end)))
            return error_invalid(error, "", "the last digits of %.*s are altered", (int)(end - c),
                                 c);
        c = end - 1;
    }
    return true;
}

/* Following a recording. */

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
    if (!compare_lines(text, encode_current(&verifier->replay, wire_state, &verifier->expected),
                       error))
        return error_prefix(error, "state %" PRIu64 " differs: ", seq);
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
    return compare_lines(text, encode_current(&verifier->replay, wire_scene, &verifier->expected),
                         error) ||
           error_prefix(error, "the scene of seq %" PRIu64 " differs: ", current_seq(verifier));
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
    return compare_lines(text, verifier->expected.data, error) ||
           error_prefix(error, "a pocket line of seq %" PRIu64 " differs: ", current_seq(verifier));
}

/* Base64 text can end in spare bits, which decoding ignores, so only encoding it again shows
 * whether they were altered. */
static bool check_base64(const cJSON *message, const Entry *entry, Error *error) {
    if (entry->kind != ENTRY_RUN) return true;
    Buffer text = {0};
    buffer_add_text(&text, "");
    buffer_add_base64(&text, entry->body.data, entry->body.size);
    bool same = strcmp(text.data, json_get_string(message, "data", "")) == 0;
    buffer_free(&text);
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
              (compare_lines(encode_current(&verifier->replay, wire_state, &recorded),
                             verifier->expected.data, error) ||
               error_prefix(error, "the checkpoint of seq %" PRIu64 " differs: ", checkpoint->seq));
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

static bool take_checkpoint(Verifier *verifier, const RecordedLine *line, List *entries,
                            Error *error) {
    const Entry *entry = CONTAINER_OF(entries->first, Entry, link);
    const RecordingLabel *ours = &verifier->label;
    RecordingLabel label;
    if (!label_read(line->text, line->size, &label, error)) return false;
    if (!verifier->replay.table) return start_replay(verifier, entry, &label, error);
    if (strcmp(label.table, ours->table) != 0 || strcmp(label.history, ours->history) != 0 ||
        label.every != ours->every) {
        return error_invalid(error, "",
                             "this does not join up: it is table %s, history %s, every %" PRIu64
                             ", after table %s, history %s, every %" PRIu64,
                             label.table, label.history, label.every, ours->table, ours->history,
                             ours->every);
    }
    return entry->seq == current_seq(verifier) ? check_continuation(verifier, entry, error)
                                               : queue_entry(verifier, entries, error);
}

static bool take_other(Verifier *verifier, const RecordedLine *line, const LineHead *head,
                       Error *error) {
    cJSON *message = json_parse(line->text, line->size, error);
    List entries = {0};
    bool ok = message && entry_read(message, &entries, error);
    if (ok && line_is(head, "gap")) {
        ok = error_invalid(error, "", "a gap: seq %.0f to %.0f had expired on the server",
                           json_get_number(message, "from", 0), json_get_number(message, "to", 0));
    } else if (ok && !entries.first && head->seq != NO_SEQ) {
        ok = error_invalid(error, "type", "\"%s\" is no type that this release knows", head->type);
    } else if (ok && entries.first) {
        const Entry *entry = CONTAINER_OF(entries.first, Entry, link);
        ok = compare_last_digits(line->text, error) && check_base64(message, entry, error) &&
             (entry->kind == ENTRY_RUN ? take_checkpoint(verifier, line, &entries, error)
                                       : queue_entry(verifier, &entries, error));
        verifier->entry_seq = entry->seq;
        verifier->entry_kind = entry->kind;
    }
    entries_clear(&entries);
    cJSON_Delete(message);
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

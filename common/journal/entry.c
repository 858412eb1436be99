#include "journal/entry.h"

#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "table/checkpoint.h"

Entry *entry_add(List *entries, EntryKind kind, uint64_t seq, int64_t at_ms) {
    Entry *entry = NEW(Entry);
    *entry = (Entry){.kind = kind, .seq = seq, .at_ms = at_ms};
    list_append(entries, &entry->link);
    return entry;
}

void entry_add_command(List *entries, const Table *table, const Command *command,
                       const Change *change, const char *sender, int64_t at_ms) {
    Entry *entry = entry_add(entries, ENTRY_COMMAND, table->status.seq + 1, at_ms);
    text_copy(entry->sender, sizeof entry->sender, sender);
    command_write(&entry->body, command);
    if (change->reason) {
        entry->body.size--; /* Drops the closing brace, to add a member. */
        buffer_add_string(&entry->body, ",\"reason\":", change->reason);
        buffer_add_text(&entry->body, "}");
    }
    /* A new run is stored as a checkpoint, so that a replay depends neither on the scene's source
     * nor on how random balls are placed. */
    if (change->run) {
        Table next = change_preview(table, change);
        entry_add_checkpoint(entries, ENTRY_RUN, &next, at_ms);
    }
}

void entry_add_cut(List *entries, const Table *table, int64_t at_ms) {
    Entry *entry = entry_add(entries, ENTRY_CUT, table->status.seq, at_ms);
    Cut cut = table_last_cut(table);
    pack_double(&entry->body, cut.t);
    pack_u64(&entry->body, cut.hits);
}

void entry_add_checkpoint(List *entries, EntryKind kind, const Table *table, int64_t at_ms) {
    assert(kind == ENTRY_RUN || kind == ENTRY_CHECKPOINT);
    checkpoint_write(&entry_add(entries, kind, table->status.seq, at_ms)->body, table);
}

void entries_clear(List *entries) {
    LIST_EACH(link, entries) {
        Entry *entry = CONTAINER_OF(link, Entry, link);
        buffer_free(&entry->body);
        free(entry);
    }
    *entries = (List){0};
}

const Entry *entries_find(const List *entries, EntryKind kind) {
    LIST_EACH(link, entries) {
        if (CONTAINER_OF(link, Entry, link)->kind == kind) return CONTAINER_OF(link, Entry, link);
    }
    return NULL;
}

bool entry_read_cut(const Entry *entry, Cut *cut, Error *error) {
    assert(entry->kind == ENTRY_CUT);
    Unpacker in = {.at = entry->body.data, .left = entry->body.size};
    cut->t = unpack_double(&in, 0, DBL_MAX);
    cut->hits = unpack_u64(&in);
    return !in.broken || error_invalid(error, "", "a cut is damaged");
}

enum { CHECK_SIZE = 17 };

/* The check protects fields that a replay cannot confirm, such as the sender. It is a checksum of
 * the members before it, written without spaces, so it survives a tool that reformats the line. */
static void compute_check(const char *members, size_t size, char check[CHECK_SIZE]) {
    snprintf(check, CHECK_SIZE, "%016" PRIx64, pack_checksum(members, size));
}

static void add_check(Buffer *out, size_t start) {
    char check[CHECK_SIZE];
    compute_check(out->data + start, out->size - start, check);
    buffer_add_string(out, ",\"check\":", check);
}

static size_t begin_message(Buffer *out, const char *type, uint64_t seq, int64_t at_ms) {
    size_t start = out->size;
    buffer_add_string(out, "{\"type\":", type);
    buffer_add_count(out, ",\"seq\":", seq);
    buffer_add_count(out, ",\"at\":", (uint64_t)at_ms);
    return start;
}

void entry_write(Buffer *out, const Entry *entry) {
    assert(entry->kind == ENTRY_COMMAND || entry->kind == ENTRY_CUT);
    bool command = entry->kind == ENTRY_COMMAND;
    size_t start = begin_message(out, command ? "command" : "cut", entry->seq, entry->at_ms);
    Cut cut;
    Error unused;
    if (command) {
        buffer_add_string(out, ",\"sender\":", entry->sender);
        buffer_printf(out, ",\"command\":%s", entry->body.data);
    } else if (entry_read_cut(entry, &cut, &unused)) {
        buffer_add_number(out, ",\"t\":", cut.t);
        buffer_add_count(out, ",\"hits\":", cut.hits);
    }
    add_check(out, start);
    buffer_add_text(out, "}\n");
}

void entry_write_checkpoint(Buffer *out, const Table *table, const CheckpointLabel *label,
                            int64_t at_ms) {
    size_t start = begin_message(out, "checkpoint", table->status.seq, at_ms);
    buffer_add_count(out, ",\"format\":", CHECKPOINT_FORMAT);
    buffer_add_count(out, ",\"physics\":", table->setup->law->version);
    buffer_add_string(out, ",\"table\":", label->table);
    buffer_add_string(out, ",\"history\":", label->history);
    buffer_add_count(out, ",\"every\":", label->every);
    if (label->events) buffer_add_bool(out, ",\"events\":", true);
    buffer_add_count(out, ",\"run\":", table->status.run);
    buffer_add_count(out, ",\"tick\":", table->status.tick);
    buffer_add_number(out, ",\"t\":", table->status.t);
    add_check(out, start);

    Buffer bytes = {0};
    checkpoint_write(&bytes, table);
    buffer_add_text(out, ",\"data\":\"");
    buffer_add_base64(out, bytes.data, bytes.size);
    buffer_add_text(out, "\"}\n");
    buffer_free(&bytes);
}

static bool matches_check(const cJSON *message, const Buffer *members) {
    char check[CHECK_SIZE];
    compute_check(members->data, members->size, check);
    return strcmp(check, json_get_string(message, "check", "")) == 0;
}

static bool matches_as_ordered(const cJSON *message) {
    Buffer text = {0};
    const cJSON *member = message->child;
    for (; member && strcmp(member->string, "check") != 0; member = member->next) {
        buffer_add_string(&text, text.size == 0 ? "{" : ",", member->string);
        buffer_add_text(&text, ":");
        json_write(&text, member);
    }
    bool matches = matches_check(message, &text);
    buffer_free(&text);
    return matches;
}

/* These are the keys that a check covers, in the order in which they are written. */
static const char *const ENTRY_KEYS[] = {"type",   "seq",     "at",    "sender",  "command",
                                         "format", "physics", "table", "history", "every",
                                         "events", "run",     "tick",  "t",       "hits"};
/* In a command, the keys of a scene come between these two lists. */
static const char *const FIRST_COMMAND_KEYS[] = {"cmd", "scene", "ticks",  "until", "seq", "ball",
                                                 "vx",  "vy",    "follow", "side",  "x",   "y"};
static const char *const LAST_COMMAND_KEYS[] = {"speed", "listed", "reason"};

static int write_in_order(Buffer *out, const cJSON *object, Names keys);

/* Writes an object whose keys are those of `orders`, one list after another. */
/* NOLINTNEXTLINE(misc-no-recursion): json_parse() bounds the depth. */
static void write_object(Buffer *out, const cJSON *object, const Names *orders, size_t count) {
    buffer_add_text(out, "{");
    int written = 0;
    for (size_t i = 0; i < count; i++) written += write_in_order(out, object, orders[i]);
    /* An object with any further key is left open, so that it cannot match. */
    if (cJSON_IsObject(object) && written == cJSON_GetArraySize(object)) buffer_add_text(out, "}");
}

/* NOLINTNEXTLINE(misc-no-recursion): json_parse() bounds the depth. */
static void write_list(Buffer *out, const cJSON *list, Names keys) {
    buffer_add_text(out, "[");
    for (const cJSON *item = list->child; item; item = item->next) {
        if (item != list->child) buffer_add_text(out, ",");
        write_object(out, item, &keys, 1);
    }
    buffer_add_text(out, "]");
}

/* Writes those members of `object` that `keys` names, in that order, and returns how many. */
/* NOLINTNEXTLINE(misc-no-recursion): json_parse() bounds the depth. */
static int write_in_order(Buffer *out, const cJSON *object, Names keys) {
    int count = 0;
    for (size_t i = 0; i < keys.count; i++) {
        const cJSON *member = json_get(object, names_at(keys, i));
        if (!member) continue;
        count++;
        buffer_add_string(out, out->data[out->size - 1] == '{' ? "" : ",", member->string);
        buffer_add_text(out, ":");
        if (cJSON_IsObject(member)) {
            const Names orders[] = {NAMES(FIRST_COMMAND_KEYS), scene_keys(),
                                    NAMES(LAST_COMMAND_KEYS)};
            write_object(out, member, orders, COUNT_OF(orders));
        } else if (cJSON_IsArray(member) && strcmp(member->string, "obstacles") == 0) {
            write_list(out, member, obstacle_keys());
        } else if (cJSON_IsArray(member) && strcmp(member->string, "groups") == 0) {
            write_list(out, member, group_keys());
        } else {
            json_write(out, member);
        }
    }
    return count;
}

/* A tool such as `jq -S` may have put the keys in another order. */
static bool matches_once_reordered(const cJSON *message) {
    Buffer text = {0};
    buffer_add_text(&text, "{");
    write_in_order(&text, message, NAMES(ENTRY_KEYS));
    bool matches = matches_check(message, &text);
    buffer_free(&text);
    return matches;
}

static bool read_count(const cJSON *message, const char *key, uint64_t *count, Error *error) {
    return json_count(json_get(message, key), key, 0, JSON_MAX_COUNT, count, error);
}

static bool read_body(const cJSON *message, Entry *entry, Error *error) {
    if (entry->kind == ENTRY_RUN) {
        return buffer_add_from_base64(json_get_string(message, "data", ""), &entry->body) ||
               error_invalid(error, "data", "a checkpoint is damaged");
    }
    if (entry->kind == ENTRY_CUT) {
        uint64_t hits;
        if (!read_count(message, "hits", &hits, error)) return false;
        pack_double(&entry->body, json_get_number(message, "t", -1));
        pack_u64(&entry->body, hits);
        return true;
    }
    const cJSON *command = json_get(message, "command");
    if (!cJSON_IsObject(command)) return json_unexpected(command, "command", "an object", error);
    text_copy(entry->sender, sizeof entry->sender, json_get_string(message, "sender", ""));
    json_write(&entry->body, command);
    return true;
}

bool entry_read(const cJSON *message, List *entries, Error *error) {
    static const struct {
        const char *name;
        EntryKind kind;
    } TYPES[] = {{"command", ENTRY_COMMAND}, {"cut", ENTRY_CUT}, {"checkpoint", ENTRY_RUN}};
    int type = names_find(NAMES(TYPES), json_get_string(message, "type", ""));
    if (type < 0) return true;
    uint64_t seq, at_ms;
    if (!read_count(message, "seq", &seq, error) || !read_count(message, "at", &at_ms, error))
        return false;
    if (!matches_as_ordered(message) && !matches_once_reordered(message)) {
        return error_invalid(error, "check", "the %s of seq %" PRIu64 " does not match its check",
                             TYPES[type].name, seq);
    }
    return read_body(message, entry_add(entries, TYPES[type].kind, seq, (int64_t)at_ms), error);
}

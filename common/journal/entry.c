#include "journal/entry.h"

#include <float.h>

#include "base/pack.h"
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
        entry->body.size--; /* Reopens the object. */
        buffer_add_string(&entry->body, ",\"reason\":", change->reason);
        buffer_add_text(&entry->body, "}");
    }
    /* So a replay needs neither the scene's source nor the way that random balls are placed. */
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
    Unpacker in = {.at = entry->body.data, .left = entry->body.size};
    cut->t = unpack_double(&in, 0, DBL_MAX);
    cut->hits = unpack_u64(&in);
    return !in.broken || error_invalid(error, "", "a cut is damaged");
}

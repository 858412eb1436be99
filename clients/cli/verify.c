/* `carom verify` checks that recordings are unbroken, by computing them again. */
#include <inttypes.h>
#include <stdio.h>

#include "output.h"
#include "recording/verifier.h"
#include "verbs.h"

static bool verify_file(Verifier *verifier, const char *path, Error *error) {
    Reader *reader = reader_open(path, error);
    if (!reader) return false;
    verifier_next_file(verifier);
    RecordedLine line = {0};
    ReadStatus status;
    do {
        status = reader_next(reader, &line, error);
    } while (status == READ_LINE && verifier_take(verifier, &line, error));
    reader_close(reader);
    if (status == READ_LINE)
        return error_prefix(error, "%s, line %" PRIu64 ": ", path, line.number);
    if (status == READ_FAILED) return false;
    if (!verifier->replay.table) {
        return error_invalid(error, "", "%s holds no recording%s", path,
                             line.number == 0 && status == READ_TORN
                                 ? ": it has no whole line that ends in a line feed"
                                 : "");
    }
    if (status == READ_TORN) output_warning("%s has a torn end, which is not checked", path);
    return true;
}

static void print_findings(const Verifier *verifier) {
    if (verifier->states == 0) {
        output_line("ok: no state yet, only the checkpoint of seq %" PRIu64 " of table %s",
                    verifier->entry_seq, verifier->label.table);
        return;
    }
    char every_text[48] = "";
    if (verifier->label.every > 1)
        snprintf(every_text, sizeof every_text, ", every %" PRIu64, verifier->label.every);
    const EventCheck *events = &verifier->events;
    char events_text[48] = "";
    if (events->checked > 0)
        snprintf(events_text, sizeof events_text, ", %" PRIu64 " event%s", events->checked,
                 events->checked == 1 ? "" : "s");
    if (events->checked > 0 && events->unlisted > 0) {
        output_warning("WARNING: events are not listed throughout; the first that has no line is "
                       "of seq %" PRIu64,
                       events->first_unlisted_seq);
    }
    output_line("ok: %" PRIu64 " state%s (seq %" PRIu64 " to %" PRIu64 "%s)%s and %" PRIu64
                " command%s of table %s: no gap, and all as computed again",
                verifier->states, verifier->states == 1 ? "" : "s", verifier->first, verifier->last,
                every_text, events_text, verifier->commands, verifier->commands == 1 ? "" : "s",
                verifier->label.table);
}

bool verb_verify(CommandLine *args, Error *error) {
    Verifier verifier = {0};
    bool ok = true;
    for (const char **path = args->words; ok && *path; path++)
        ok = verify_file(&verifier, *path, error);
    bool opened = verifier.scene_revision > 0 && verifier.commands == 0;
    if (ok && verifier.states == 0 && !opened)
        ok = error_invalid(error, "", "there is no state to verify");
    if (ok) print_findings(&verifier);
    verifier_clear(&verifier);
    return ok;
}

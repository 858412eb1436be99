/* Making recordings, and using them. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <strings.h>

#include "export.h"
#include "output.h"
#include "record.h"
#include "recording/verifier.h"
#include "verbs.h"

/* Leaves `count` as it was if the flag is not given. */
static bool read_count(const Invocation *invocation, int flag, double least, uint64_t *count,
                       Error *error) {
    double value = (double)*count;
    Range range = {.least = least, .most = JSON_MAX_COUNT, .whole = true};
    if (!invocation_number(invocation, flag, range, &value, error)) return false;
    *count = (uint64_t)value;
    return true;
}

static bool read_size(const char *text, uint64_t *bytes, Error *error) {
    static const char *const UNITS[][2] = {{"", "B"}, {"k", "kB"}, {"M", "MB"}, {"G", "GB"}};
    if (!text) return true;
    char *unit;
    double size = strtod(text, &unit);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        bool named = strcasecmp(unit, UNITS[i][0]) == 0 || strcasecmp(unit, UNITS[i][1]) == 0;
        if (named && size >= 1 && size <= JSON_MAX_COUNT) {
            *bytes = (uint64_t)size;
            return true;
        }
        size *= 1000;
    }
    return error_invalid(
        error, "", "--rotate-bytes must be a size such as 50000, 500k, 100M or 2G, got \"%s\"",
        text);
}

static bool run_record(Invocation *invocation, Error *error) {
    const char *path = invocation->words[0];
    RecordOptions options = {.address = &invocation->address,
                             .path = strcmp(path, "-") == 0 ? "/dev/stdout" : path,
                             .has_after = invocation->values[FLAG_AFTER] != NULL,
                             .every = 1};
    bool usable =
        read_count(invocation, FLAG_AFTER, 0, &options.after, error) &&
        read_count(invocation, FLAG_EVERY, 1, &options.every, error) &&
        read_size(invocation->values[FLAG_ROTATE_BYTES], &options.rotate_bytes, error) &&
        invocation_number(invocation, FLAG_ROTATE_SECONDS, (Range){.most = 1e9, .above = true},
                          &options.rotate_seconds, error);
    return usable ? record_table(&options, error) : invocation_misused(invocation);
}

static bool verify_file(Verifier *verifier, const char *path, Error *error) {
    Reader *reader = reader_open(path, error);
    if (!reader) return false;
    verifier_next_file(verifier);
    RecordedLine line;
    ReadStatus status;
    do {
        status = reader_next(reader, &line, error);
    } while (status == READ_LINE && verifier_take(verifier, &line, error));
    reader_close(reader);
    if (status == READ_LINE)
        return error_prefix(error, "%s, line %" PRIu64 ": ", path, line.number);
    if (status == READ_FAILED) return false;
    if (!verifier->replay.table) return error_invalid(error, "", "%s holds no recording", path);
    if (status == READ_TORN) output_warning("%s has a torn end, which is not checked", path);
    return true;
}

static void print_findings(const Verifier *verifier) {
    if (verifier->states == 0) {
        output_line("ok: no state yet, only the checkpoint of seq %" PRIu64 " of table %s",
                    verifier->entry_seq, verifier->label.table);
        return;
    }
    char thinning[48] = "";
    if (verifier->label.every > 1)
        snprintf(thinning, sizeof thinning, ", every %" PRIu64, verifier->label.every);
    output_line("ok: %" PRIu64 " state%s (seq %" PRIu64 " to %" PRIu64 "%s) and %" PRIu64
                " command%s of table %s: no gap, and all as computed again",
                verifier->states, verifier->states == 1 ? "" : "s", verifier->first, verifier->last,
                thinning, verifier->commands, verifier->commands == 1 ? "" : "s",
                verifier->label.table);
}

static bool run_verify(Invocation *invocation, Error *error) {
    Verifier verifier = {0};
    bool ok = true;
    for (const char **path = invocation->words; ok && *path; path++)
        ok = verify_file(&verifier, *path, error);
    bool opened = verifier.scene_revision > 0 && verifier.commands == 0;
    ok = ok &&
         (verifier.states > 0 || opened || error_invalid(error, "", "there is no state to verify"));
    if (ok) print_findings(&verifier);
    verifier_clear(&verifier);
    return ok;
}

static bool run_export(Invocation *invocation, Error *error) {
    ExportOptions options = {.to = (uint64_t)JSON_MAX_COUNT, .every = 1};
    bool usable = read_count(invocation, FLAG_FROM, 0, &options.from, error) &&
                  read_count(invocation, FLAG_TO, (double)options.from, &options.to, error) &&
                  read_count(invocation, FLAG_EVERY, 1, &options.every, error) &&
                  invocation_wants_csv(invocation, &options.csv, error);
    if (!usable) return invocation_misused(invocation);
    signal(SIGPIPE, SIG_IGN);
    return invocation->word_count > 0 ? export_files(&options, invocation->words, error)
                                      : export_history(&options, &invocation->address, error);
}

void recording_verbs(Verbs *verbs) {
    static const Verb VERBS[] = {
        {"record",
         "FILE",
         "Keep every state in a file, through restarts of either end",
         TAKES_ADDRESS | TAKES(FLAG_AFTER) | TAKES(FLAG_EVERY) | TAKES(FLAG_ROTATE_BYTES) |
             TAKES(FLAG_ROTATE_SECONDS),
         run_record,
         {"log.jsonl", "log.jsonl.zst --after 0 --every 10 --rotate-bytes 100M"}},
        {"verify",
         "FILE...",
         "Check that a recording is unbroken, by computing it again",
         0,
         run_verify,
         {"log.jsonl", "log.*jsonl.zst"}},
        {"export",
         "[FILE...]",
         "Print a range of recordings, or of the server's history",
         TAKES_ADDRESS | TAKES(FLAG_FROM) | TAKES(FLAG_TO) | TAKES(FLAG_EVERY) | TAKES(FLAG_FORMAT),
         run_export,
         {"log.jsonl --from 100 --to 200 --format csv > part.csv", "--every 60 > history.jsonl"}},
    };
    verbs_add(verbs, VERBS, COUNT_OF(VERBS));
}

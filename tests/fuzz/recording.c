/* Recordings, plain or compressed: finding where one ends, and verifying it, which replays its
 * checkpoints, commands and cuts. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "fuzz.h"
#include "recording/ending.h"
#include "recording/verifier.h"

enum { MAX_STEPS = 60, WORK_PER_STEP = 50, MAX_LINES = 200, CHECK_DIGITS = 16 };

static int steps_left;

/* A short recording may stand for years of computing, so the linker puts a budget on replay_step().
 */
ReplayStatus real_step(Replay *replay, uint64_t work, Error *error) __asm__("__real_replay_step");
ReplayStatus budgeted_step(Replay *replay, uint64_t work,
                           Error *error) __asm__("__wrap_replay_step");
ReplayStatus budgeted_step(Replay *replay, uint64_t work, Error *error) {
    if (steps_left-- <= 0) {
        error_set(error, ERROR_CANCELLED, "out of work");
        return REPLAY_FAILED;
    }
    TableStatus before = replay->table->status;
    ReplayStatus status = real_step(replay, work < WORK_PER_STEP ? work : WORK_PER_STEP, error);
    double t = replay->table->status.t;
    REQUIRE(entries_find(&replay->latest, ENTRY_RUN) ||
                (t >= before.t && t <= (before.t + before.dt) * (1 + 1e-9)),
            "a tick of %g went from t = %g to %g", before.dt, before.t, t);
    return status;
}

/* Gives an altered entry the check that lets it in. */
static void reseal(char *line) {
    static const char KEY[] = ",\"check\":\"";
    char *key = strstr(line, KEY), check[CHECK_DIGITS + 1];
    if (!key || strlen(key) < strlen(KEY) + CHECK_DIGITS) return;
    snprintf(check, sizeof check, "%016" PRIx64, pack_checksum(line, (size_t)(key - line)));
    memcpy(key + strlen(KEY), check, CHECK_DIGITS);
}

static bool verify_line(Verifier *verifier, RecordedLine line, Error *error) {
    char *text = memory_copy(line.text, line.size);
    reseal(text);
    line.text = text;
    bool ok = verifier_take(verifier, &line, error);
    free(text);
    return ok;
}

static void verify(const char *path) {
    Error error = {0};
    Reader *reader = reader_open(path, &error);
    REQUIRE(reader, "%s", error.message);
    Verifier verifier = {0};
    steps_left = MAX_STEPS;
    for (int i = 0; i < MAX_LINES; i++) {
        RecordedLine line;
        ReadStatus status = reader_next(reader, &line, &error);
        if (!fuzz_accepted(status != READ_FAILED, &error) || status != READ_LINE) break;
        if (!fuzz_accepted(verify_line(&verifier, line, &error), &error)) break;
    }
    verifier_clear(&verifier);
    reader_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    Ending ending = {0};
    Error error = {0};
    if (fuzz_accepted(ending_find(path, &ending, &error), &error))
        REQUIRE(ending.size <= size, "it ends at %" PRIu64 " of %zu bytes", ending.size, size);
    buffer_free(&ending.state);
    verify(path);
    return 0;
}

/* Writes the journal that a server has after running `classic` for the past day, for past.bench.js.
 * It uses the server's own journal writer, and gives it the time at which each tick was due.
 * Usage: bench-day FOLDER */
#include "scene/scene_file.h"
#include "server/table/journal_writer.h"

enum { TICK_HZ = 60, DAY_MS = 86400000, DAY_TICKS = DAY_MS / 1000 * TICK_HZ };

static bool run_day(Journal *journal, CommitThread *commit_thread, Table *table, Error *error) {
    int64_t start_ms = clock_utc_ms(clock_now_ns()) - DAY_MS;
    TableRecord record;
    if (!journal_add(journal, "main", table, start_ms, &record, error)) return false;
    JournalWriter writer;
    journal_writer_init(&writer, commit_thread, &record, table, start_ms);
    bool ok = true;
    while (ok && table->status.tick < DAY_TICKS) {
        ok = journal_writer_permit_tick(&writer, table, error);
        if (!ok || !table_tick(table, WORLD_NO_LIMIT)) continue;
        int64_t at_ms = start_ms + (int64_t)table->status.tick * 1000 / TICK_HZ;
        journal_writer_note_state(&writer, table, true, at_ms);
    }
    journal_writer_close(&writer, table);
    return ok;
}

static bool write_journal(const char *folder, Table *table, Error *error) {
    Journal *journal = journal_open(folder, error);
    bool ok = journal && journal_accept(journal, error);
    if (ok) {
        Config config = {.retain_seconds = 2 * DAY_MS / 1000};
        Log *log = log_create(stderr, LOG_TEXT, clock_now_ns);
        CommitThread *commit_thread = commit_thread_start(journal, &config, log);
        ok = run_day(journal, commit_thread, table, error);
        commit_thread_stop(commit_thread);
        log_destroy(log);
    }
    journal_close(journal);
    return ok;
}

int main(int argc, char **argv) {
    Error error = {.message = "usage: bench-day FOLDER"};
    Scene scene = {0};
    Table *table = NULL;
    if (argc == 2 && builtin_read("classic", &scene, &error))
        table = table_create(&scene, 1, MAX_BALLS, true, &error);
    bool ok = table && write_journal(argv[1], table, &error);
    if (!ok) fprintf(stderr, "%s\n", error.message);
    table_destroy(table);
    scene_clear(&scene);
    return ok ? 0 : 1;
}

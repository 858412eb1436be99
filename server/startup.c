#include "server/startup.h"

#include <inttypes.h>

#include "base/entropy.h"
#include "journal/cursor.h"
#include "scene/scene_file.h"
#include "server/net/listener.h"
#include "server/runtime/access.h"
#include "server/runtime/budget.h"
#include "server/table/live_source.h"
#include "server/table/recorded_source.h"

static Table *create_from_scene(const Config *config, Share *memory, Log *log, Error *error) {
    Scene scene;
    if (!scene_open(config->scene, config->set, &scene, error)) return NULL;
    Error warning;
    if (scene_file_warning(config->scene, &scene, &warning)) {
        log_event(log, LOG_WARNING, "scene", "%s", warning.message);
    }
    Table *table = NULL;
    if (footprint_claim_new_table(&(Claim){.share = memory}, &scene, config->max_balls, error)) {
        table = table_create(&scene, entropy_u32(), (uint32_t)config->max_balls, !config->paused,
                             error);
    }
    if (!table) error_prefix(error, "%s: ", config->scene);
    scene_clear(&scene);
    return table;
}

static bool create_main_table(Startup *startup, Journal *journal, const Config *config, Log *log,
                              Error *error) {
    startup->count = 1;
    startup->records = NEW(TableRecord);
    Budget budget;
    budget_init(&budget, config->max_memory_bytes);
    startup->tables[0] = create_from_scene(config, &budget.tables, log, error);
    return startup->tables[0] && journal_accept(journal, error) &&
           journal_add(journal, "main", startup->tables[0], clock_utc_ms(clock_now_ns()),
                       startup->records, error);
}

static bool read_speed(const Config *config, double *tick_hz, Error *error) {
    Scene keys = {0};
    bool ok = !config->set || (scene_read(config->set, &keys, error) &&
                               recorded_source_read_speed(&keys, tick_hz, error));
    scene_clear(&keys);
    return ok || error_prefix(error, "--set: ");
}

static bool load_replay(Startup *startup, const Config *config, Log *log, Error *error) {
    double tick_hz = 0;
    if (!read_speed(config, &tick_hz, error)) return false;
    LoadedRecording *recording = startup->recording =
        loaded_recording_read(config->replay, log, error);
    if (!recording) return false;
    startup->replay = recorded_source_create(recording, !config->paused, tick_hz, error);
    if (!startup->replay) return false;
    log_event(log, LOG_INFO, "replay", "playing seq %" PRIu64 " to %" PRIu64 ", with %zu gap%s",
              loaded_recording_first(recording), loaded_recording_last(recording),
              recording->count - 1, recording->count == 2 ? "" : "s");
    return true;
}

/* This budget only tests that the tables fit. Each makes its real claim when it is launched. */
static bool restore_tables(Startup *startup, Journal *journal, const Config *config, Error *error) {
    Budget budget;
    budget_init(&budget, config->max_memory_bytes);
    for (size_t i = 0; i < startup->count; i++) {
        Claim claim = {.share = &budget.tables};
        Table *table = startup->tables[i] = cursor_recover(
            journal, &startup->records[i], (SceneCheck){footprint_claim_table, &claim}, error);
        if (!table) return false;
        table->max_balls = (uint32_t)config->max_balls;
        claim_set(&claim, footprint_of_table(&table->setup->scene));
    }
    return true;
}

bool startup_load(Startup *startup, Journal *journal, const Config *config, Log *log,
                  Error *error) {
    *startup = (Startup){0};
    if (config->replay)
        return load_replay(startup, config, log, error) && journal_accept(journal, error);
    bool listed = journal_list(journal, &startup->records, &startup->count, error);
    startup->tables = memory_zeroed(startup->count, sizeof(Table *));
    if (!listed) return false;
    if (startup->count == 0) return create_main_table(startup, journal, config, log, error);

    if (!restore_tables(startup, journal, config, error)) return false;
    log_event(log, LOG_INFO, "restored",
              "brought back %zu table%s from %s, main at seq %" PRIu64
              "; --scene, --set and --paused do not apply",
              startup->count, startup->count == 1 ? "" : "s", config->data_dir,
              startup->tables[0]->status.seq);
    if (!journal_accept(journal, error)) return false;
    if (!journal_may_be_behind(journal)) return true;
    log_event(log, LOG_WARNING, "restored",
              "the journal had no count of its commits beside it, so it may lack the latest; every "
              "table has a new history id");
    /* The records are listed again to get the new history ids. */
    free(startup->records);
    size_t count;
    return journal_list(journal, &startup->records, &count, error);
}

void startup_launch(Startup *startup, Tables *tables) {
    if (startup->replay) tables_add(tables, startup->replay);
    startup->replay = NULL;
    for (size_t i = 0; i < startup->count; i++)
        tables_add(tables, live_source_create(&startup->records[i], startup->tables[i]));
    startup->count = 0;
}

void startup_clear(Startup *startup) {
    for (size_t i = 0; i < startup->count; i++) table_destroy(startup->tables[i]);
    if (startup->replay) startup->replay->kind->destroy(startup->replay);
    loaded_recording_destroy(startup->recording);
    free(startup->tables);
    free(startup->records);
    *startup = (Startup){0};
}

/* Builds the scene, or reads the recordings, as a first start does. */
static bool check_tables(const Config *config, Log *log, Error *error) {
    Journal *journal = journal_open(NULL, error);
    Startup startup = {0};
    bool ok = journal && startup_load(&startup, journal, config, log, error);
    startup_clear(&startup);
    journal_close(journal);
    return ok;
}

bool startup_check(const Config *config, Log *log, Error *error) {
    bool loopback = false;
    Token token;
    return listener_check(config->host, (int)config->port, &loopback, error) &&
           (!config->data_dir || journal_check(config->data_dir, error)) &&
           check_tables(config, log, error) && access_check(config, loopback, error) &&
           tls_check(config, error) &&
           (!config->publish || token_read_file(config->publish_token_file, &token, error));
}

#include "server/table/runner.h"

#include "base/number.h"
#include "server/runtime/budget.h"
#include "server/table/inbox.h"
#include "server/table/journal_writer.h"
#include "server/table/motion_recorder.h"
#include "server/table/rewind.h"
#include "server/table/ticker.h"
#include "table/preview.h"
#include "wire/motion.h"

/* How often a table that the journal holds up tries again. */
#define RETRY_NS (500 * NS_PER_MS)
enum { WORK_PER_CALL = 1000 };

struct Runner {
    Job job;
    const Services *services;
    const char *name;
    RunnerHooks hooks;

    Inbox inbox; /* Other threads use this; the rest is the job's alone. */

    Table *table;
    JournalWriter journal_writer;
    uint64_t retry_ns; /* While the journal holds the table up; else 0. */
    List queue;
    Link *examined; /* No request up to this one cancels the fast-forward. */
    Request *fast_forward;
    uint64_t fast_forward_began_ns, tick_began_ns, tick_due_ns;
    uint64_t shown_seq, shown_ns;
    Pacer pacer;
    MotionRecorder motion_recorder;
    uint32_t seeds_refused; /* Since a restart fell due. */
};

static void publish(Runner *runner, uint64_t due_ns, uint64_t journaled_seq) {
    State *state = table_state(runner->table);
    state->at_ms = clock_utc_ms(due_ns);
    state->journaled_seq = journaled_seq;
    motion_recorder_fill(&runner->motion_recorder, runner->table->world, state);
    runner->shown_seq = journaled_seq;
    runner->hooks.state(runner->hooks.owner, state);
    runner->shown_ns = clock_now_ns();
}

static void show(Runner *runner, uint64_t due_ns) {
    uint64_t seq = runner->table->status.seq;
    if (seq != runner->shown_seq && !runner->journal_writer.unsaved.first)
        publish(runner, due_ns, seq);
}

/* Brings the journal level with the table. If that fails with entries unsaved, the table waits. */
static bool save(Runner *runner, Error *error) {
    bool saved = journal_writer_save(&runner->journal_writer, runner->table, error) ||
                 !runner->journal_writer.unsaved.first;
    runner->retry_ns = saved ? 0 : clock_now_ns() + RETRY_NS;
    runner->hooks.meter->held = !saved;
    return saved;
}

static void answer(Runner *runner, Request *request) {
    request->status = runner->table->status;
    mailbox_post(runner->services->mailbox, &request->callback);
}

/* `error` is NULL for a step or an advance that has arrived. */
static void answer_fast_forward(Runner *runner, const Error *error) {
    if (!runner->fast_forward) return;
    if (error) runner->fast_forward->error = *error;
    answer(runner, runner->fast_forward);
    runner->fast_forward = NULL;
}

/* At the lease's end, with no new one to be had. It will go on by itself once there is. */
static void interrupt(Runner *runner, uint64_t now_ns) {
    uint64_t journaled_seq = runner->table->status.seq;
    bool paused =
        journal_writer_interrupt(&runner->journal_writer, runner->table, clock_utc_ms(now_ns));
    publish(runner, now_ns, journaled_seq);
    if (paused) journal_writer_resume(&runner->journal_writer, runner->table, clock_utc_ms(now_ns));
    runner->retry_ns = now_ns;
}

/* Keeps the schedule in step with the table's state and tick rate. */
static void update_ticker(Runner *runner, uint64_t now_ns) {
    const Table *table = runner->table;
    bool running = table->status.running && !runner->retry_ns;
    double tick_hz = running ? scene_number(&table->setup->scene, KEY_TICK_HZ) : 0;
    Pace pace;
    if (pacer_update(&runner->pacer, tick_hz, now_ns, &pace)) {
        runner->hooks.pace(runner->hooks.owner, pace);
    }
}

static void after_tick(Runner *runner, uint64_t now_ns) {
    const Table *table = runner->table;
    meter_end_tick(runner->hooks.meter, runner->tick_began_ns, now_ns);
    if (table->stuck) {
        log_event(runner->services->log, LOG_WARNING, "stuck", "table %s paused itself: %s",
                  runner->name, table->status.reason);
    }
    journal_writer_note_state(&runner->journal_writer, table, true,
                              clock_utc_ms(runner->tick_due_ns));
    bool goes_on = table->status.running || table->fast_forward.active;
    Error error;
    if ((runner->journal_writer.unsaved.first || !goes_on) && !save(runner, &error)) {
        table_end_fast_forward(runner->table);
        answer_fast_forward(runner, &error);
        return;
    }
    if (!table->fast_forward.active || now_ns >= runner->shown_ns + RUNNER_SHOW_NS) {
        show(runner, runner->tick_due_ns);
    }
    if (table->stuck) error_set(&error, ERROR_CONFLICT, "%s", table->status.reason);
    if (!table->fast_forward.active) answer_fast_forward(runner, table->stuck ? &error : NULL);
}

static void cut_tick(Runner *runner) {
    if (!runner->table->in_tick) return;
    table_cut_tick(runner->table);
    after_tick(runner, clock_now_ns());
}

static void cancel_fast_forward(Runner *runner, const Request *by) {
    cut_tick(runner);
    if (!runner->fast_forward) return; /* The cut was its last tick. */
    table_end_fast_forward(runner->table);
    Error error;
    save(runner, &error);
    runner->shown_seq = 0; /* Thinned feeds may have passed over it, expecting more. */
    show(runner, clock_now_ns());
    error_set(&error, ERROR_CANCELLED, "%s was cancelled by %s at t = %s",
              command_spec(runner->fast_forward->command.kind)->name,
              command_spec(by->command.kind)->name, number_text(runner->table->status.t).text);
    answer_fast_forward(runner, &error);
}

/* Gives back what was claimed for a command beyond what the table has come to. */
static void settle_memory(Runner *runner) {
    claim_set(runner->hooks.memory, footprint_of_table(&runner->table->setup->scene));
}

static bool plan_once(Runner *runner, const Command *command, Change *change, Error *error) {
    if (command->kind != COMMAND_REWIND) {
        return footprint_claim_command(runner->hooks.memory, runner->table, command, error) &&
               change_plan(runner->table, command, change, error);
    }
    RewindSource source = {runner->services->journal,
                           runner->journal_writer.record.id,
                           &runner->inbox.stopping,
                           {footprint_claim_table, runner->hooks.memory}};
    return rewind_plan(source, runner->table, command->seq, change, error);
}

/* A command that will be refused must change nothing, so it cancels nothing either. */
static bool would_cancel(Runner *runner, Request *request) {
    if (!request_parse(request) || !command_spec(request->command.kind)->cancels) return false;
    Change change = {0};
    Error unused;
    bool ok =
        footprint_claim_command(runner->hooks.memory, runner->table, &request->command, &unused) &&
        change_plan(runner->table, &request->command, &change, &unused);
    change_discard(&change);
    settle_memory(runner);
    return ok;
}

static void look_for_cancel(Runner *runner) {
    while (runner->fast_forward && runner->examined != runner->queue.last) {
        runner->examined = runner->examined ? runner->examined->next : runner->queue.first;
        Request *request = CONTAINER_OF(runner->examined, Request, link);
        if (would_cancel(runner, request)) cancel_fast_forward(runner, request);
    }
}

static bool plan(Runner *runner, const Command *command, Change *change, Error *error) {
    Table *table = runner->table;
    if (!plan_once(runner, command, change, error)) return false;
    if (!table->in_tick || change_is_empty(table, change)) return true;
    cut_tick(runner);
    if (!change->run && !change->setup) return plan_once(runner, command, change, error);
    /* A scene's plan does not depend on the time, and is costly to repeat. */
    change->running = table->status.running;
    return true;
}

static void foresee(const Table *table, Request *request) {
    Preview preview;
    if (!preview_shot(table, &request->command, &preview, &request->error)) return;
    buffer_add_bool(&request->more, ",\"at_rest\":", preview.at_rest);
    wire_add_changes(&request->more, table->setup, table->status.t, &preview.log);
    free(preview.log.motions);
}

static void obey(Runner *runner, Request *request) {
    Table *table = runner->table;
    Error *error = &request->error;
    Change change;
    if (runner->retry_ns && !save(runner, error)) return;
    if (request->command.kind == COMMAND_PREVIEW) {
        foresee(table, request);
        return;
    }
    if (!plan(runner, &request->command, &change, error)) return;
    int64_t at_ms = clock_utc_ms(clock_now_ns());
    if (change_is_empty(table, &change) || (runner->retry_ns && !save(runner, error)) ||
        !journal_writer_commit(&runner->journal_writer, table, &request->command, &change,
                               request->peer, at_ms, error)) {
        change_discard(&change);
        return;
    }
    change_apply(table, &change);
    runner->hooks.meter->counted = world_stats(table->world);
    request_log(request, runner->services->log, runner->name);
    if (!table->fast_forward.active)
        journal_writer_note_state(&runner->journal_writer, table, false, at_ms);
}

static void serve(Runner *runner, Request *request) {
    if (request_parse(request)) obey(runner, request);
    settle_memory(runner);
    uint64_t now_ns = clock_now_ns();
    update_ticker(runner, now_ns);
    if (runner->table->fast_forward.active) {
        runner->fast_forward = request;
        runner->fast_forward_began_ns = now_ns;
        runner->examined = NULL;
    } else {
        show(runner, now_ns);
        answer(runner, request);
    }
}

/* For an exhibit: the same scene again, with the next seed. One whose balls cannot be placed is
 * passed over at the next tick. */
static void restart_if_due(Runner *runner, uint64_t now_ns) {
    if (!table_is_due_to_restart(runner->table)) {
        runner->seeds_refused = 0;
        return;
    }
    const Setup *setup = runner->table->setup;
    Request request = {
        .peer = SENDER_SERVER,
        .command = {.kind = COMMAND_RESET, .seed = setup->seed + 1 + runner->seeds_refused}};
    if (scene_number(&setup->scene, KEY_SEED) != SEED_RANDOM)
        scene_set_number(&request.command.scene, KEY_SEED, request.command.seed);
    obey(runner, &request);
    if (request.error.code == ERROR_NONE)
        runner->seeds_refused = 0;
    else if (request.error.code != ERROR_UNAVAILABLE)
        runner->seeds_refused++;
    show(runner, now_ns);
}

static bool can_serve(const Runner *runner, uint64_t now_ns) {
    return runner->queue.first && !runner->fast_forward &&
           (!runner->table->in_tick || now_ns >= runner->tick_began_ns + RUNNER_PATIENCE_NS);
}

static uint64_t next_work_ns(const Runner *runner) {
    if (runner->retry_ns) return runner->retry_ns;
    if (runner->table->in_tick || runner->fast_forward) return 0;
    return runner->table->status.running ? ticker_due_ns(&runner->pacer.ticker) : NEVER;
}

static bool may_tick(Runner *runner, uint64_t now_ns) {
    Error error;
    if (runner->retry_ns) {
        if (save(runner, &error)) show(runner, now_ns);
        return false;
    }
    if (journal_writer_permit_tick(&runner->journal_writer, runner->table, &error)) return true;
    /* A closed lease promises no pause after it, so none may be shown. */
    if (!runner->journal_writer.record.lease.closed) interrupt(runner, now_ns);
    runner->retry_ns = now_ns + RETRY_NS;
    runner->hooks.meter->held = true;
    answer_fast_forward(runner, &error);
    return false;
}

static void work(Runner *runner) {
    uint64_t now_ns = clock_now_ns(), end_ns = now_ns + RUNNER_SLICE_NS;
    while (now_ns < end_ns && next_work_ns(runner) <= now_ns && may_tick(runner, now_ns)) {
        if (!runner->table->in_tick) {
            runner->tick_began_ns = now_ns;
            runner->tick_due_ns =
                runner->fast_forward ? now_ns : pacer_take(&runner->pacer, now_ns);
        }
        bool ended = table_tick(runner->table, WORK_PER_CALL);
        meter_count_hits(runner->hooks.meter, world_stats(runner->table->world));
        now_ns = clock_now_ns();
        if (ended) after_tick(runner, now_ns);
        if (ended) restart_if_due(runner, now_ns);
        if (can_serve(runner, now_ns)) break;
    }
    update_ticker(runner, now_ns);
}

static void refuse_all(Runner *runner) {
    if (runner->fast_forward) list_append(&runner->queue, &runner->fast_forward->link);
    LIST_EACH(link, &runner->queue) {
        Request *request = CONTAINER_OF(link, Request, link);
        error_set(&request->error, ERROR_UNAVAILABLE, "table %s is closing", runner->name);
        answer(runner, request);
    }
}

static uint64_t run(Job *job) {
    Runner *runner = CONTAINER_OF(job, Runner, job);
    if (!inbox_collect(&runner->inbox, &runner->queue)) {
        refuse_all(runner);
        return JOB_FINISHED;
    }
    const Table *table = runner->table;
    if (!table->in_tick && table->status.seq == runner->shown_seq)
        motion_recorder_arm(&runner->motion_recorder, table->world);

    uint64_t now_ns = clock_now_ns(), end_ns = now_ns + RUNNER_SLICE_NS;
    if (runner->fast_forward && now_ns >= runner->fast_forward_began_ns + RUNNER_PATIENCE_NS)
        look_for_cancel(runner);
    for (; now_ns < end_ns && can_serve(runner, now_ns); now_ns = clock_now_ns()) {
        serve(runner, CONTAINER_OF(list_take(&runner->queue), Request, link));
    }
    work(runner);
    return runner->queue.first ? 0 : next_work_ns(runner);
}

static void finish(Job *job) {
    Runner *runner = CONTAINER_OF(job, Runner, job);
    journal_writer_close(&runner->journal_writer, runner->table);
    table_destroy(runner->table);
    motion_recorder_clear(&runner->motion_recorder);
    runner->hooks.stopped(runner->hooks.owner);
}

Runner *runner_start(const Services *services, const TableRecord *record, Table *table,
                     RunnerHooks hooks) {
    Runner *runner = NEW(Runner);
    *runner = (Runner){.job = {.run = run, .finish = finish},
                       .services = services,
                       .name = runner->journal_writer.record.name,
                       .hooks = hooks,
                       .motion_recorder = {.followers = hooks.followers},
                       .table = table};
    runner->pacer = (Pacer){.name = runner->name, .log = services->log, .meter = hooks.meter};
    hooks.meter->counted = world_stats(table->world);
    settle_memory(runner);
    inbox_init(&runner->inbox, services, &runner->job);
    uint64_t now_ns = clock_now_ns();
    journal_writer_init(&runner->journal_writer, services->commit_thread, record, table,
                        clock_utc_ms(now_ns));
    if (record->lease.closed) {
        show(runner, now_ns);
    } else {
        interrupt(runner, now_ns);
    }
    update_ticker(runner, now_ns);
    workers_add(services->workers, &runner->job);
    return runner;
}

void runner_stop(Runner *runner) { inbox_stop(&runner->inbox); }

void runner_destroy(Runner *runner) {
    inbox_destroy(&runner->inbox);
    free(runner);
}

void runner_submit(Runner *runner, Request *request) { inbox_submit(&runner->inbox, request); }

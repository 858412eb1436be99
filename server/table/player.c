#include "server/table/player.h"

#include <float.h>
#include <math.h>

#include "base/number.h"
#include "server/table/loaded_recording.h"
#include "server/table/motion_recorder.h"
#include "server/table/ticker.h"

#define ENDED "the recording has ended"

/* A command that takes time: a seek, a step or an advance. */
typedef struct {
    Request *request; /* NULL if there is none. */
    uint64_t began_ns;
    uint64_t seek;  /* The seq that it goes to, or 0. */
    uint64_t ticks; /* Those left of a step. */
    Link *examined; /* No request up to this one cancels it. */
} Task;

struct Player {
    Job job;
    Inbox inbox;
    const Services *services;
    RunnerHooks hooks;
    SeekIndexer *indexer;

    Playhead playhead;
    List queue;
    Task task;
    Pacer pacer;
    MotionRecorder motion_recorder;
    uint64_t due_ns; /* Of the tick in progress; else 0. */
    uint64_t tick_began_ns;
    uint64_t shown_seq, shown_ns;
};

static void show(Player *player, uint64_t due_ns) {
    if (player->playhead.status.seq == player->shown_seq) return;
    State *state = playhead_state(&player->playhead);
    state->at_ms = clock_utc_ms(due_ns);
    state->fast_forwarding = player->task.request != NULL;
    motion_recorder_fill(&player->motion_recorder, player->playhead.cursor.replay.table->world,
                         state);
    player->shown_seq = state->status.seq;
    player->shown_ns = clock_now_ns();
    player->hooks.state(player->hooks.owner, state);
}

static void answer(Player *player, Request *request) {
    show(player, clock_now_ns());
    request->status = player->playhead.status;
    mailbox_post(player->services->mailbox, &request->callback);
}

static void end_task(Player *player) {
    Task task = player->task;
    player->task = (Task){0};
    /* Thinned feeds may have passed over the last state shown, expecting more. */
    if (!task.seek) player->shown_seq = 0;
    answer(player, task.request);
}

static void update_ticker(Player *player, uint64_t now_ns) {
    double tick_hz = scene_number(&player->playhead.setup->scene, KEY_TICK_HZ);
    bool ticking = player->playhead.status.running && !player->task.request;
    if (!ticking) player->due_ns = 0;
    Pace pace;
    if (pacer_update(&player->pacer, ticking ? tick_hz : 0, now_ns, &pace)) {
        player->hooks.pace(player->hooks.owner, pace);
    }
}

static bool check(const Player *player, const Command *command, Error *error) {
    const Playhead *playhead = &player->playhead;
    double tick_hz;
    switch (command->kind) {
    case COMMAND_START:
    case COMMAND_PAUSE:
    case COMMAND_STEP: return true;
    case COMMAND_SET:
    case COMMAND_RESET: return playhead_read_speed(&command->scene, &tick_hz, error);
    case COMMAND_REWIND:
        return loaded_recording_check_seq(playhead->recording, command->seq, error);
    case COMMAND_PREVIEW:
        return error_set(error, ERROR_CONFLICT,
                         "this server plays a recording, so it previews no shots");
    case COMMAND_ADVANCE:
        return command->until >= playhead->status.t ||
               error_invalid(error, "until", "t is already %s; rewind goes back",
                             number_text(playhead->status.t).text);
    default:
        return error_set(error, ERROR_CONFLICT,
                         "this server plays a recording, which %s would change",
                         command_spec(command->kind)->name);
    }
}

static bool has_reached(const Playhead *playhead, double until) {
    return isinf(until) ? playhead->at_rest : playhead->status.t >= until * (1 - 2 * DBL_EPSILON);
}

/* Does what takes no time, and says whether `task` is left to do. */
static bool obey(Playhead *playhead, const Command *command, Task *task) {
    double tick_hz = playhead->tick_hz;
    Error unused;
    switch (command->kind) {
    case COMMAND_START:
        if (playhead_at_end(playhead)) task->seek = loaded_recording_first(playhead->recording);
        playhead_set_running(playhead, true, "");
        return task->seek != 0;
    case COMMAND_SET:
    case COMMAND_RESET:
        playhead_read_speed(&command->scene, &tick_hz, &unused);
        playhead_set_tick_hz(playhead, tick_hz);
        task->seek = loaded_recording_first(playhead->recording);
        return command->kind == COMMAND_RESET;
    case COMMAND_REWIND: task->seek = command->seq; return true;
    default:
        playhead_set_running(playhead, false, "");
        task->ticks = command->ticks;
        return command->kind == COMMAND_STEP ||
               (command->kind == COMMAND_ADVANCE && !has_reached(playhead, command->until));
    }
}

static void serve(Player *player, Request *request, uint64_t now_ns) {
    Task task = {.request = request, .began_ns = now_ns};
    if (request_parse(request) && check(player, &request->command, &request->error) &&
        obey(&player->playhead, &request->command, &task)) {
        player->task = task;
    } else {
        answer(player, request);
    }
}

static void look_for_cancel(Player *player) {
    Task *task = &player->task;
    while (task->request && task->examined != player->queue.last) {
        task->examined = task->examined ? task->examined->next : player->queue.first;
        Request *by = CONTAINER_OF(task->examined, Request, link);
        Error unused;
        if (!request_parse(by) || !command_spec(by->command.kind)->cancels) continue;
        if (!check(player, &by->command, &unused)) continue;
        error_set(&task->request->error, ERROR_CANCELLED, "%s was cancelled by %s",
                  command_spec(task->request->command.kind)->name,
                  command_spec(by->command.kind)->name);
        end_task(player);
    }
}

static void pause_for_fault(Player *player, Error *error) {
    error_prefix(error, "the recording cannot be played further: ");
    log_event(player->services->log, LOG_ERROR, "replay", "%s", error->message);
    playhead_set_running(&player->playhead, false, error->message);
}

/* Works briefly on a step or an advance, and says whether it is over. */
static bool fast_forward(Player *player, Task *task, Error *error) {
    Playhead *playhead = &player->playhead;
    const TableStatus *status = &playhead->status;
    if (playhead_at_end(playhead)) {
        playhead_set_running(playhead, false, ENDED);
        error_set(error, ERROR_CONFLICT, ENDED);
        return true;
    }
    uint64_t run = status->run, tick = status->tick;
    ReplayStatus outcome = playhead_step(playhead, error);
    if (outcome == REPLAY_FAILED) pause_for_fault(player, error);
    if (outcome != REPLAY_STEPPED) return outcome == REPLAY_FAILED;

    const Command *command = &task->request->command;
    if (command->kind == COMMAND_ADVANCE) return has_reached(playhead, command->until);
    task->ticks -= status->tick != tick || status->run != run; /* A recorded command is no tick. */
    return task->ticks == 0;
}

static void work_on_task(Player *player, uint64_t now_ns) {
    Task *task = &player->task;
    Error *error = &task->request->error;
    uint64_t seq = player->playhead.status.seq;
    if (task->seek ? playhead_seek(&player->playhead, task->seek, error) != REPLAY_WORKING
                   : fast_forward(player, task, error)) {
        end_task(player);
    } else if (player->playhead.status.seq != seq && now_ns >= player->shown_ns + RUNNER_SHOW_NS) {
        show(player, now_ns);
    }
}

static void work_on_tick(Player *player, uint64_t now_ns) {
    Playhead *playhead = &player->playhead;
    if (!player->due_ns) {
        player->due_ns = pacer_take(&player->pacer, now_ns);
        player->tick_began_ns = now_ns;
    }
    Error error;
    ReplayStatus outcome = REPLAY_STEPPED;
    if (!playhead_at_end(playhead)) {
        outcome = playhead_step(playhead, &error);
    } else if (player->services->config->loop) {
        outcome = playhead_seek(playhead, loaded_recording_first(playhead->recording), &error);
    } else {
        playhead_set_running(playhead, false, ENDED);
    }
    if (outcome == REPLAY_WORKING) return;
    if (outcome == REPLAY_FAILED) pause_for_fault(player, &error);
    meter_end_tick(player->hooks.meter, player->tick_began_ns, clock_now_ns());
    show(player, player->due_ns);
    player->due_ns = 0;
}

static uint64_t next_work_ns(const Player *player) {
    if (player->task.request || player->queue.first || player->due_ns) return 0;
    return player->playhead.status.running ? ticker_due_ns(&player->pacer.ticker) : NEVER;
}

static void refuse_all(Player *player) {
    if (player->task.request) list_append(&player->queue, &player->task.request->link);
    LIST_EACH(link, &player->queue) {
        Request *request = CONTAINER_OF(link, Request, link);
        error_set(&request->error, ERROR_UNAVAILABLE, "the server is shutting down");
        answer(player, request);
    }
}

static uint64_t run(Job *job) {
    Player *player = CONTAINER_OF(job, Player, job);
    if (!inbox_collect(&player->inbox, &player->queue)) {
        refuse_all(player);
        return JOB_FINISHED;
    }
    uint64_t now_ns = clock_now_ns(), end_ns = now_ns + RUNNER_SLICE_NS;
    if (now_ns >= player->task.began_ns + RUNNER_PATIENCE_NS) look_for_cancel(player);
    for (; now_ns < end_ns && next_work_ns(player) <= now_ns; now_ns = clock_now_ns()) {
        if (player->task.request) {
            work_on_task(player, now_ns);
        } else if (player->queue.first) {
            serve(player, CONTAINER_OF(list_take(&player->queue), Request, link), now_ns);
        } else {
            work_on_tick(player, now_ns);
        }
        update_ticker(player, now_ns);
    }
    return next_work_ns(player);
}

static void finish(Job *job) {
    Player *player = CONTAINER_OF(job, Player, job);
    seek_indexer_dismiss(player->indexer);
    playhead_clear(&player->playhead);
    motion_recorder_clear(&player->motion_recorder);
    player->hooks.stopped(player->hooks.owner);
}

Player *player_start(const Services *services, Playhead *playhead, RunnerHooks hooks) {
    Player *player = NEW(Player);
    *player = (Player){.job = {.run = run, .finish = finish},
                       .services = services,
                       .hooks = hooks,
                       .motion_recorder = {.followers = hooks.followers},
                       .pacer = {.name = "main", .log = services->log, .meter = hooks.meter},
                       .indexer = seek_indexer_start(playhead->recording, services->background),
                       .playhead = *playhead};
    *playhead = (Playhead){0};
    inbox_init(&player->inbox, services, &player->job);
    uint64_t now_ns = clock_now_ns();
    show(player, now_ns);
    update_ticker(player, now_ns);
    workers_add(services->workers, &player->job);
    return player;
}

Inbox *player_inbox(Player *player) { return &player->inbox; }

void player_destroy(Player *player) {
    inbox_destroy(&player->inbox);
    free(player);
}

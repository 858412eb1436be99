#include "server/net/playing.h"

#include <math.h>

/* A player's shot may cover the table's width and height this many times in one tick. The work of
 * a tick grows with the speed, so without a limit one shot could stall the table. */
enum { MAX_CROSSINGS_PER_TICK = 10 };

static bool check_speed(const State *state, Shot shot, Error *error) {
    const Box *box = &state->setup->box;
    double limit = MAX_CROSSINGS_PER_TICK * (box->width + box->height) / state->status.dt;
    if (hypot(shot.vx, shot.vy) <= limit) return true;
    error_invalid(error, "speed", "a player may shoot at a speed of at most %g on this table",
                  limit);
    error->code = ERROR_FORBIDDEN;
    return false;
}

bool playing_check_command(const Channel *channel, const Command *command, Error *error) {
    if (command->kind == COMMAND_SHOOT)
        return channel_check_ready(channel, error) &&
               check_speed(channel->state, command->shot, error);
    if (!command->scene.given && !command->scene.nulled) return true;
    error_invalid(error, "seed", "a player may reset the table, but not change its scene's seed");
    error->code = ERROR_FORBIDDEN;
    return false;
}

static void on_aim_timer(lws_sorted_usec_list_t *timer);

/* Brings the channel's aims up to date, and makes sure that the timer fires when more is due. */
static void update_aims(Server *server, Channel *channel) {
    uint64_t now_ns = clock_now_ns(), due_ns = channel_update_aims(channel, now_ns);
    if (due_ns == NEVER || (server->aims_due_ns && server->aims_due_ns <= due_ns)) return;
    server->aims_due_ns = due_ns;
    lws_sul_schedule(server->context, 0, &server->aim_timer, on_aim_timer,
                     (lws_usec_t)((due_ns - now_ns) / 1000 + 1));
}

static void on_aim_timer(lws_sorted_usec_list_t *timer) {
    Server *server = CONTAINER_OF(timer, Server, aim_timer);
    server->aims_due_ns = 0;
    for (size_t i = 0; i < server->tables.count; i++)
        update_aims(server, server->tables.channels[i]);
}

bool playing_aim(Connection *connection, const Command *command, Error *error) {
    Channel *channel = connection->channel;
    if (!channel_require_live(channel->services, "takes no shots", error)) return false;
    if (!command->has_shot) {
        connection_put_down_cue(connection);
        return true;
    }
    Aimer aimer = connection_aimer(connection);
    if (!channel_check_ready(channel, error) ||
        !change_check_shot(channel->state->setup, command->ball, command->shot, error) ||
        !aims_raise(&channel->aims, &aimer, command, clock_now_ns(), error))
        return false;
    update_aims(connection->server, channel);
    return true;
}

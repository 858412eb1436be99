/* A server's messages, one a line, as the viewer takes them: tuned, decoded, followed, mirrored and
 * played. An empty line loses the link. */
#include <math.h>

#include "fuzz.h"
#include "lib/follower.h"
#include "lib/mirror.h"
#include "lib/tuner.h"

static const double MS_PER_LINE = 70;

static void require_drawable(const Mirror *mirror) {
    fuzz_require_printable(mirror->fault);
    fuzz_require_printable(mirror->refusal);
    const SceneMessage *scene = mirror_scene(mirror);
    if (!scene) return;
    const Frame *shown = mirror_state(mirror);
    fuzz_require_printable(scene->name);
    fuzz_require_printable(scene->description);
    fuzz_require_printable(shown->reason);
    REQUIRE(shown->count == scene->n, "%zu balls in a scene of %zu", shown->count, scene->n);
    REQUIRE(isfinite(shown->t + shown->tick + shown->hits), "t = %g", shown->t);
    for (size_t id = 0; id < scene->n; id++) {
        BallMotion ball = playback_ball(&mirror->playback, id);
        REQUIRE(isfinite(ball.x + ball.y + ball.vx + ball.vy), "ball %zu is at %g", id, ball.x);
    }
}

/* As lib/session.c does. */
static void hear(Tuner *tuner, Follower *follower, Mirror *mirror, Message *message,
                 double now_ms) {
    Verdict verdict = tuner->published ? follower_hear_published(follower, message, false, now_ms)
                                       : follower_hear(follower, message, false, now_ms);
    if (tuner->published && !verdict.keep) tuner_lose(tuner);
    Buffer command = {0};
    buffer_add_text(&command, verdict.command);
    fuzz_require_json(&command);
    if (verdict.keep)
        mirror_take(mirror, message);
    else
        message_destroy(message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Tuner tuner = {0};
    Follower follower = {0};
    Mirror mirror = {0};
    Input input = {data, size};
    double now_ms = 0;
    size_t length;
    for (char *line; (line = input_line(&input, &length)); free(line)) {
        now_ms += MS_PER_LINE;
        if (length == 0) {
            tuner = (Tuner){0};
            mirror_take(&mirror, message_lost("closed"));
        }
        Message *message = tuner_admit(&tuner, line) ? message_decode(line, length) : NULL;
        if (message) hear(&tuner, &follower, &mirror, message, now_ms);
        playback_advance(&mirror.playback, now_ms);
        require_drawable(&mirror);
    }
    playback_advance(&mirror.playback, INFINITY);
    require_drawable(&mirror);
    mirror_free(&mirror);
    return 0;
}

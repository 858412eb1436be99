/* Box2D and our engine on the same gas, in steps that move a ball of mean speed 0.17 radii.
 * Usage: ./run bench box2d */
#include <box2d/box2d.h>

#include <cmath>
#include <cstdio>

extern "C" {
#include "measure.h"
}

static const double RADIUS = 0.5, MEAN_SPEED = std::sqrt(M_PI / 2); /* Those of trial_gas(). */
static const double STEP = 0.17 * RADIUS / MEAN_SPEED;
enum { WARM_UP_STEPS = 10, BALL_STEPS = 1000000 };
enum { VELOCITY_ITERATIONS = 8, POSITION_ITERATIONS = 3 }; /* As Box2D's manual advises. */

static void add_elastic(b2Body *body, const b2Shape &shape) {
    b2FixtureDef fixture;
    fixture.shape = &shape;
    fixture.density = 1;
    fixture.friction = 0;
    fixture.restitution = 1;
    fixture.restitutionThreshold = 0;
    body->CreateFixture(&fixture);
}

static void add_walls(b2World &world, float width, float height) {
    const b2Vec2 corners[] = {{0, 0}, {width, 0}, {width, height}, {0, height}};
    b2BodyDef def;
    b2Body *walls = world.CreateBody(&def);
    for (int i = 0; i < 4; i++) {
        b2EdgeShape edge;
        edge.SetTwoSided(corners[i], corners[(i + 1) % 4]);
        add_elastic(walls, edge);
    }
}

static void add_ball(b2World &world, const BallDef &ball) {
    b2BodyDef def;
    def.type = b2_dynamicBody;
    def.fixedRotation = true;
    def.allowSleep = false;
    def.position.Set(float(ball.x), float(ball.y));
    def.linearVelocity.Set(float(ball.vx), float(ball.vy));
    b2CircleShape circle;
    circle.m_radius = float(ball.radius);
    add_elastic(world.CreateBody(&def), circle);
}

template <typename Step> static double ms_a_step(uint32_t count, Step step) {
    for (int i = 0; i < WARM_UP_STEPS; i++) step();
    uint32_t steps = BALL_STEPS / count;
    double start = measure_cpu_seconds();
    for (uint32_t i = 0; i < steps; i++) step();
    return 1000 * (measure_cpu_seconds() - start) / steps;
}

static double box2d_ms(const WorldDef &def) {
    b2World world(b2Vec2(0, 0));
    add_walls(world, float(def.box.width), float(def.box.height));
    for (uint32_t id = 0; id < def.count; id++) add_ball(world, def.balls[id]);
    return ms_a_step(def.count,
                     [&] { world.Step(float(STEP), VELOCITY_ITERATIONS, POSITION_ITERATIONS); });
}

/* Each step samples every ball, since Box2D's leaves every position ready to read. */
static double carom_ms(Trial &trial) {
    double t = 0;
    return ms_a_step(trial.def.count, [&] { trial_run(&trial, t += STEP); });
}

int main() {
    std::printf("CPU ms for a step of 0.17 radii at cover 0.3, beside Box2D %d.%d.%d\n",
                b2_version.major, b2_version.minor, b2_version.revision);
    std::printf("%10s%10s%10s%10s\n", "balls", "Box2D", "Carom", "ratio");
    for (uint32_t count = 1000; count <= 100000; count *= 10) {
        Trial trial = trial_gas(count, 0.3, 1);
        double theirs = box2d_ms(trial.def), ours = carom_ms(trial);
        std::printf("%10u%10.3f%10.3f%10.1f\n", count, theirs, ours, theirs / ours);
        trial_free(&trial);
    }
    return 0;
}

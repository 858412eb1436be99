#include "server/feed/encode_cache.h"
#include "support/tables.h"
#include "wire/wire.h"

#define SMALL "{'n':10,'seed':1}"
#define LARGE "{'n':2001,'seed':1,'radius':1}"

static const EncodeKey ROUNDED = {.format = FORMAT_ROUNDED};
static const EncodeKey MOTION = {.format = FORMAT_MOTION, .delay_ms = 150};

static struct Fixture {
    Usage usage;
    Budget budget;
    Services services;
    EncodeCache cache;
    State *states[6]; /* State i has seq i + 1. */
} f;

static void set_up(const char *scene) {
    f = (struct Fixture){.services = {.usage = &f.usage, .budget = &f.budget},
                         .cache = {.services = &f.services}};
    budget_init(&f.budget, 1 << 30);
    Table *table = make_table(scene);
    for (size_t i = 0; i < COUNT_OF(f.states); i++) {
        f.states[i] = table_state(table);
        f.states[i]->since_seq = i;
        table_tick(table, WORLD_NO_LIMIT);
    }
    table_destroy(table);
}

/* Every test must end with nothing charged to the readers, and no state held by the cache. */
static int tear_down(__attribute__((unused)) void **state) {
    encode_cache_clear(&f.cache);
    assert_int_equal(f.budget.readers.used, 0);
    for (size_t i = 0; i < COUNT_OF(f.states); i++) {
        assert_int_equal(f.states[i]->references, 1);
        state_release(f.states[i]);
    }
    return 0;
}

static const CacheEntry *get_state(EncodeKey key, uint64_t newest_seq, uint64_t min_seq) {
    return encode_cache_state(&f.cache, key, f.states[newest_seq - 1], min_seq);
}

static CacheEntry *get_key_frame(EncodeKey key, uint64_t seq) {
    return encode_cache_motion(&f.cache, key, (StateRange){&f.states[seq - 1], 1, true}, 1);
}

static void encode(void *entry) { cache_entry_encode(entry); }

static void encode_on_another_thread(CacheEntry *entry) {
    assert_non_null(entry);
    uv_thread_t thread;
    assert_int_equal(uv_thread_create(&thread, encode, entry), 0);
    uv_thread_join(&thread);
    cache_entry_finish(entry);
}

static void assert_is_state(const Message *message, uint64_t seq, WireStyle style) {
    Buffer expected = {0};
    wire_state(&expected, f.states[seq - 1], style);
    assert_int_equal(message->type, TYPE_STATE);
    assert_string_equal(message->text, expected.data);
    buffer_free(&expected);
}

TEST(a_state_is_encoded_once_for_many_readers) {
    set_up(SMALL);
    const Message *first = get_state(ROUNDED, 1, 1)->message;
    for (int i = 0; i < 100; i++) assert_ptr_equal(get_state(ROUNDED, 1, 1)->message, first);
    assert_is_state(first, 1, (WireStyle){0});
    assert_int_equal(f.usage.encoded_states, 1);
    assert_null(encode_cache_take_deferred(&f.cache));
}

TEST(each_key_has_its_own_text) {
    set_up(SMALL);
    const CacheEntry *rounded = get_state(ROUNDED, 1, 1);
    const CacheEntry *exact = get_state((EncodeKey){.format = FORMAT_EXACT}, 2, 2);
    const CacheEntry *bare = get_state((EncodeKey){FORMAT_ROUNDED, true, 0}, 3, 3);
    assert_null(get_state((EncodeKey){.format = FORMAT_SNAPSHOT}, 3, 3)->scene);
    assert_is_state(rounded->message, 1, (WireStyle){0});
    assert_is_state(exact->message, 2, (WireStyle){.exact = true});
    assert_is_state(bare->message, 3, (WireStyle){.without_balls = true});
    assert_ptr_not_equal(bare->scene, rounded->scene);
    assert_ptr_equal(get_state(ROUNDED, 3, 1), rounded);
}

TEST(a_replaced_state_is_charged_to_the_readers_that_keep_it) {
    set_up(SMALL);
    get_state(ROUNDED, 1, 1);
    Message *kept = message_retain(get_state(ROUNDED, 2, 2)->message);
    assert_int_equal(f.budget.readers.used, 0);
    assert_is_state(get_state(ROUNDED, 4, 3)->message, 4, (WireStyle){0});
    assert_int_equal(f.cache.entries.count, 1);
    assert_true(kept->memory.bytes > kept->size);
    assert_int_equal(f.budget.readers.used, kept->memory.bytes);
    message_release(kept);
    assert_int_equal(f.budget.readers.used, 0);
}

TEST(a_scene_is_encoded_again_only_when_it_changes) {
    set_up(SMALL);
    Message *scene = message_retain(get_state(ROUNDED, 1, 1)->scene);
    assert_int_equal(scene->type, TYPE_SCENE);
    assert_ptr_equal(get_state(ROUNDED, 2, 2)->scene, scene);
    assert_int_equal(f.budget.readers.used, 0);
    f.states[2]->status.scene_revision++;
    assert_ptr_not_equal(get_state(ROUNDED, 3, 3)->scene, scene);
    assert_true(f.budget.readers.used > scene->size);
    message_release(scene);
}

TEST(large_states_go_to_a_worker_one_at_a_time) {
    set_up(LARGE);
    assert_null(get_state(ROUNDED, 1, 1));
    CacheEntry *deferred = encode_cache_take_deferred(&f.cache);
    assert_null(get_state(ROUNDED, 2, 2));
    assert_null(encode_cache_take_deferred(&f.cache));
    encode_on_another_thread(deferred);

    /* A reader that waited for state 1 gets it, even while the worker has a newer one. */
    assert_null(get_state(ROUNDED, 3, 2));
    deferred = encode_cache_take_deferred(&f.cache);
    assert_is_state(get_state(ROUNDED, 3, 1)->message, 1, (WireStyle){0});
    encode_on_another_thread(deferred);
    assert_is_state(get_state(ROUNDED, 4, 1)->message, 3, (WireStyle){0});
    assert_int_equal(f.usage.encoded_states, 2);
}

TEST(motion_is_shared_by_readers_of_one_range_and_delay) {
    set_up(SMALL);
    StateRange both = {&f.states[1], 2, false}, last = {&f.states[2], 1, false};
    CacheEntry *entries[] = {encode_cache_motion(&f.cache, MOTION, both, 1),
                             encode_cache_motion(&f.cache, MOTION, last, 1),
                             get_key_frame(MOTION, 3),
                             get_key_frame((EncodeKey){FORMAT_MOTION, false, 600}, 3),
                             encode_cache_motion(&f.cache, MOTION, both, 1)};
    assert_int_equal(f.cache.entries.count, 4);
    assert_ptr_equal(entries[4], entries[0]);
    assert_int_equal(entries[0]->message->type, TYPE_MOTION);
    assert_null(entries[0]->scene);
    assert_non_null(entries[2]->scene);
    assert_ptr_equal(entries[3]->scene, entries[2]->scene);
    for (size_t i = 0; i < COUNT_OF(entries); i++) cache_entry_release(entries[i]);
}

TEST(only_the_latest_four_motion_messages_are_kept) {
    set_up(SMALL);
    const CacheEntry *rounded = get_state(ROUNDED, 1, 1);
    CacheEntry *kept = get_key_frame(MOTION, 1);
    for (uint64_t seq = 2; seq <= 4; seq++) cache_entry_release(get_key_frame(MOTION, seq));
    assert_int_equal(f.budget.readers.used, 0);
    cache_entry_release(get_key_frame(MOTION, 5));
    assert_true(kept->message->memory.bytes > 0);
    /* The scene is not charged, since later key frames still have it. */
    assert_int_equal(f.budget.readers.used, kept->message->memory.bytes);
    cache_entry_release(kept);
    assert_ptr_equal(get_state(ROUNDED, 5, 1), rounded);
}

TEST(a_table_that_shrinks_stops_paying_for_its_large_messages) {
    set_up(LARGE);
    CacheEntry *awaited = get_key_frame(MOTION, 1);
    assert_false(awaited->ready);
    assert_ptr_equal(encode_cache_take_deferred(&f.cache), awaited);
    encode_cache_evict_larger(&f.cache, 10);
    assert_null(get_key_frame(MOTION, 2)); /* The worker is still busy. */
    encode_on_another_thread(awaited);
    assert_true(awaited->ready);
    assert_int_equal(f.cache.entries.count, 0);
    assert_true(f.budget.readers.used > awaited->message->size + awaited->scene->size);
    cache_entry_release(awaited);
}

#define CACHE_TEST(name) cmocka_unit_test_teardown(name, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CACHE_TEST(a_state_is_encoded_once_for_many_readers),
        CACHE_TEST(each_key_has_its_own_text),
        CACHE_TEST(a_replaced_state_is_charged_to_the_readers_that_keep_it),
        CACHE_TEST(a_scene_is_encoded_again_only_when_it_changes),
        CACHE_TEST(large_states_go_to_a_worker_one_at_a_time),
        CACHE_TEST(motion_is_shared_by_readers_of_one_range_and_delay),
        CACHE_TEST(only_the_latest_four_motion_messages_are_kept),
        CACHE_TEST(a_table_that_shrinks_stops_paying_for_its_large_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

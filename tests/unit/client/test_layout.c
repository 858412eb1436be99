#include "support/check.h"
#include "viewer/layout.h"

static void assert_inside(Box inner, Box outer) {
    Box room = box_grown(outer, 0.01F);
    assert_true(inner.w > 0 && inner.h > 0);
    assert_true(box_holds(room, (Point){inner.x, inner.y}));
    assert_true(box_holds(room, (Point){inner.x + inner.w, inner.y + inner.h}));
}

static void check_table(Box stage, double width, double height) {
    TablePlace place = layout_table(stage, (Extent){.width = width, .height = height});
    assert_inside(box_grown(place.cloth, place.rail), stage);
    assert_near(place.cloth.w / place.cloth.h * height / width, 1, 1e-5);
}

static void check_layout(float width, float height, Offer offer) {
    Layout layout = layout_make(width, height, offer);
    for (Control control = 0; control < CONTROL_COUNT; control++) {
        Box box = layout.controls[control];
        assert_int_equal(box.w > 0, layout_offers(offer, control));
        if (box.w == 0) continue;
        assert_inside(box, layout.window);
        assert_true(box.y > layout.stage.y + layout.stage.h || box.y + box.h < layout.stage.y);
        assert_int_equal(layout_control_at(&layout, box_centre(box)), control);
        if (control != CONTROL_SCENE && control != CONTROL_TABLE) continue;
        int rows = layout_menu_rows(&layout, control, 256);
        assert_inside(layout_menu_row(&layout, control, 0, rows), layout.window);
        assert_inside(layout_menu_row(&layout, control, rows - 1, rows), layout.window);
    }
    check_table(layout.stage, 1, 1);
    check_table(layout.stage, 100, 10);
    check_table(layout.stage, 1e-3, 1);
}

TEST(everything_fits_in_any_window) {
    for (int width = LAYOUT_MIN_WIDTH; width < 2000; width += 13) {
        for (int height = LAYOUT_MIN_HEIGHT; height < 2000; height += 311) {
            for (int bits = 0; bits < 8; bits++)
                check_layout((float)width, (float)height, (Offer){bits & 1, bits & 2, bits & 4});
        }
    }
}

TEST(a_replay_offers_only_what_plays_it) {
    Offer offer = {.replay = true};
    for (Control control = CONTROL_RUN; control <= CONTROL_SCENE; control++)
        assert_int_equal(layout_offers(offer, control), control <= CONTROL_RESET);
}

TEST(the_origin_is_at_the_bottom_left) {
    TablePlace place = layout_table((Box){10, 20, 600, 400}, (Extent){.width = 500, .height = 400});
    Point origin = layout_project(&place, 0, 0), far = layout_project(&place, 500, 400);
    assert_near(origin.x, place.cloth.x, 1e-3);
    assert_near(origin.y, place.cloth.y + place.cloth.h, 1e-3);
    assert_near(far.x, place.cloth.x + place.cloth.w, 1e-3);
    assert_near(far.y, place.cloth.y, 1e-3);
}

TEST(pockets_widen_the_rails_and_add_a_tray) {
    BallLook ball = {.radius = 1};
    SceneMessage scene = {.width = 88, .height = 34.1, .outline.reach = 5, .n = 1, .balls = &ball};
    TablePlace place = layout_table((Box){0, 0, 1000, 500}, extent_of(&scene));
    assert_near(place.scale, 10, 1e-6);
    assert_near(place.rail, 60, 1e-3);
    assert_near(place.cloth.x, 60, 1e-3);
    assert_near(place.cloth.y, 60, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_fits_in_any_window),
        cmocka_unit_test(a_replay_offers_only_what_plays_it),
        cmocka_unit_test(pockets_widen_the_rails_and_add_a_tray),
        cmocka_unit_test(the_origin_is_at_the_bottom_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

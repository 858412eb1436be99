#include "scene/csv_file.h"
#include "support/check.h"

TEST(every_layout_gives_the_same_balls) {
    static const char *const CASES[] = {
        "x,y,vx\n1.125,2,-0.5\n3,4,\n",
        "x;y;vx\n1,125;2;-0,5\n3;4;",
        "x;y;vx\n1.125;2;-0.5\n3;4;0",
        "x\tvx\ty\n1.125\t-5E-1\t2\n3\t\t4\n",
        "x\ty\tvx\n1,125\t2\t−0,5\n3\t4\t0\n",
        "\"x\",\"y\",\"vx\"\n\"1,125\",\"2\",\"-0,5\"\n\" 3 \",4,\"\"\n",
        "Mass,,\nDescription: two balls\nRadius 5 trial\nx,y,vx\n1.125,2,-0.5\n3,4,\n",
        "sep=:\nx:y:vx\n1.125:2:-.5\n3:4:0\n",
        "The 2\" balls, day 1\n\n V_X , Y ,X,,\n-0.5, 2 ,1.125,,\n,,,,\n\n0,4,3\n\n",
        ",x,y,vx\n0,1.125,2,-0.5\n1,3,4,0\n",
        ",,\n,,x,y,vx\n,,1.125,2,-0.5\n,,3,4,0\n",
        "tick,t,id,x,y,vx,Colour\n7,2.1,0,1.125,2,-0.5,\n7,2.1,1,3,4,0,\n",
        /* numpy */
        "# x,y,vx\n1.125,2,-0.5\n# the second\n3,4,0\n# end\n",
        "# id,x,y,vx\n0.0e+00,1.125,2,-0.5\n1.0e+00,3,4,0\n",
        "# x y vx\n1.125e+00 2 -0.5\n  3   4   0  \n",
        "# x,y,vx\n1.125 2 -0.5\n3 4 0\n",
        "# x y vx\n1.125,2,-0.5\n3,4,0\n",
        "# x y vx\n1.125, 2, -0.5\n3, 4, 0\n",
        "# x y vx\n1.125\t2\t-0.5\n3\t4\t0\n",
        "# The x and y of two balls\n# x (m) y (m) vx (m/s)\n1.125 2 -0.5\n3 4 0\n",
        "# y,x\nx,y,vx\n1.125,2,-0.5\n3,4,0\n",
        /* pandas */
        ",x,y,vx\n9,1.125,2,-0.5\n4,3,4,\n",
        ",,x,y,vx\na,1,1.125,2,-0.5\nb,1,3,4,<NA>\n",
        "ball,Unnamed: 0,x,y,vx\ncue,5,1.125,2,-0.5\nred,6,3,4,0\n",
        "       x  y   vx\n0  1.125  2 -0.5\n1  3.000  4  0.0\n",
        " x y vx\n9 1.125 2 -0.5\n4 3 4 0\n",
        "vx,y,\"# x\",\n-0.5,2,1.125,9\n0,4,3,4\n",
        /* R */
        "\"x\",\"y\",\"vx\",\n\n\"8\",1.125,2,-0.5,\n\"2\",3,4,0,\nThe end\n",
        "\"x\",\"y\",\"vx\"\n\"8\",1.125,2,-0.5\n\"2\",3,4,NA\n",
        "\"x\" \"y\" \"vx\" \"note\"\n\"a b\" 1.125 2 -0.5 \"\"\n\"c\" 3 4 NA \"d e\"\n",
        "\"x\";\"y\";\"vx\";\"note\"\n\"1\";1,125;2;-0,5;\"1.5\"\n\"2\";3;4;NA;NA\n",
        "x,y,vx\n1,1.125,2,-0.5\n2,3,4,NA\n",
        /* Spreadsheets */
        "x,y,vx,wt\n1.125,2,-0.5,7\n3,4,0,7\n",
        "name,x（m）,y（m）,vx\na,1.125,2,-0.5\nb,3,4,0\nTotal,4.125,6,-0.5\n",
        "#,X [cm],y / cm,vx (cm/s),\n1,1.125,2,-0.5,struck\n2,3,4,#N/A,\n,,,,\nBy Ann,,,,\n",
        "id,x,y,z,vx,fy,class\n,m,m,m,m/s,N,\n1,1.125,2,0,-0.5,1,a\n2,3,4,0,0,1,b\n",
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Scene scene;
        Error error;
        if (!csv_file_read(CASES[i], &scene, &error)) fail_msg("%s: %s", CASES[i], error.message);
        ListedBall balls[] = {{.def = {.x = 1.125, .y = 2, .vx = -0.5}, .color = NO_COLOR},
                              {.def = {.x = 3, .y = 4}, .color = NO_COLOR}};
        assert_true(ball_list_equal(scene.balls, &(BallList){.count = 2, .balls = balls}));
        scene_clear(&scene);
    }
}

TEST(bad_or_ambiguous_input_is_refused_with_its_line_and_cause) {
    static const char *const CASES[][2] = {
        {"1,2\n3,4", "line 1: expected a header with the columns x and y"},
        {"Title\nx,y,raduis\n", "line 2: unknown column \"raduis\""},
        {"x,y,X\n", "line 1: x is given twice"},
        {"1,2\nx,y\n3,4", "line 1: a row of numbers comes before the header"},
        {"\nWidth,2\nx,y\n3,4", "line 2: a CSV cannot give the scene's width"},
        {"radius,5\nx,y\n3,4", "line 1: a CSV cannot give the scene's radius"},
        {"restitution;0,5\nx;y\n3;4", "line 1: a CSV cannot give the scene's restitution"},
        {"restitution;0,5\nx,y\n3,4", "line 1: a CSV cannot give the scene's restitution"},
        {",\"Tick hz\",\"5\"\nx,y\n3,4", "line 1: a CSV cannot give the scene's tick_hz"},
        {"2\" balls\nseed,random\nx,y\n3,4", "line 2: a CSV cannot give the scene's seed"},
        {"# mass: 2\nx,y\n3,4", "line 1: a CSV cannot give the scene's mass"},
        {"x,y\n\n\"1,234\",2", "line 3: x is \"1,234\", which is ambiguous: write 1234"},
        {"x,y\n\"1,234\",0.5", "line 2: x is \"1,234\", which is ambiguous"},
        {"x;y\n-1,234;2", "line 2: x is \"-1,234\", which is ambiguous"},
        {"x;y\n1.234;2", "line 2: x is \"1.234\", which is ambiguous"},
        {"x\ty\n1.234\t2\n0,5\t1", "line 2: x is \"1.234\", which is ambiguous"},
        {"x;y\n1.234,5;2", "line 2: x must be a number, with no unit or thousands separator"},
        {"x,y\n1,5,2,5", "line 2: the header has 2 columns, but this row has 4; decimal commas"},
        {"x,y,vx\n1,2", "line 2: the header has 3 columns, but this row has 2"},
        {"x,,y\n1,5,2", "line 2: column 2 has no name"},
        {"x,y\n1,", "line 2: y is missing"},
        {"x,y\n1,2\n3,\"4\n5,6", "line 3: a quote is never closed"},
        {"x,y\n1,2\"", "line 2: a quote is out of place"},
        {"x,y,color\n1,2,=A1", "line 2: color must be"},
        {"id,x,y\n1,1,2\n2,3,4\n1,5,6", "line 4: the id \"1\" is given twice"},
        {"x,y,Vel_Y\n", "unknown column \"Vel_Y\"; did you mean \"vy\"?"},
        {"x,y,vyy\n", "did you mean \"vy\"?"},
        {"x,y,wx,wy,wzz\n", "did you mean \"wz\"?"},
        {"x,y,wy_rad\n", "did you mean \"wy\"?"},
        {"x,y,mas (kg)\n", "did you mean \"mass\"?"},
        {"x,y,radius_mm\n", "did you mean \"radius\"?"},
        {"x (m),y (m),radius (mm)\n", "line 1: x is in m, but radius is in mm"},
        {"x,y,vx\ncm,cm,m/s\n", "line 2: x is in cm, but vx is in m"},
        {"x,y\n1,5,2\n2,5,3", "line 2: the header has 2 columns, but this row has 3"},
        {"x,y\n#DIV/0!,2", "line 2: x must be a number"},
        {"x,y,\n1,5,2", "line 2: column 3 has no name"},
        {"x,y\n1,NA", "line 2: y is missing"},
        {"x,y\nnan,nan", "line 2: x must be a number"},
        {"x,y\n1,2\nradius: 5,", "line 3: a CSV cannot give the scene's radius"},
        {"tick,id,x,y\n0,0,1,2\n5,0,1,2", "line 3: the file holds several states"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Scene scene;
        Error error;
        assert_false(csv_file_read(CASES[i][0], &scene, &error));
        assert_contains(error.message, CASES[i][1]);
        assert_null(scene.balls);
    }
}

TEST(what_is_passed_over_is_named_in_warnings) {
    Scene scene;
    Error error;
    assert_true(csv_file_read("id,x,y,a\x1b[2J,b\n1,1,2,,\nThe end\n", &scene, &error));
    static const char *const EXPECTED[] = {"unknown columns \"a?[2J\", \"b\"", "the column \"id\"",
                                           "a note on line 3"};
    const char *message = NULL;
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++) {
        message = warnings_next(&scene.balls->warnings, message);
        assert_non_null(message);
        assert_contains(message, EXPECTED[i]);
    }
    assert_null(warnings_next(&scene.balls->warnings, message));
    scene_clear(&scene);

    assert_true(csv_file_read(",id,x (m),y (m)\n7,0,1,2\n", &scene, &error));
    assert_null(warnings_next(&scene.balls->warnings, NULL));
    scene_clear(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_same_balls),
        cmocka_unit_test(bad_or_ambiguous_input_is_refused_with_its_line_and_cause),
        cmocka_unit_test(what_is_passed_over_is_named_in_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

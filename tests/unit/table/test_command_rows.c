/* Each command's row is complete, and its text for the journal says all that was asked. */
#include "support/tables.h"

TEST(a_command_with_arguments_that_reaches_a_table_can_be_written) {
    for (CommandKind kind = 0; kind < COMMAND_KINDS; kind++) {
        const CommandSpec *spec = command_spec(kind);
        assert_true(spec->for_server || !spec->read == !spec->write);
    }
}

TEST(a_command_is_written_as_it_is_read) {
    static const char *const COMMANDS[] = {
        "{'cmd':'start'}",
        "{'cmd':'pause'}",
        "{'cmd':'set','n':4,'dt':null}",
        "{'cmd':'edit','n':4,'obstacles':[{'center':[1,2],'radius':3}],'gravity':null}",
        "{'cmd':'piston','width':4,'speed':0.5}",
        "{'cmd':'reset','seed':'random'}",
        "{'cmd':'load','scene':{'name':'a','model':'cloth','pockets':false}}",
        "{'cmd':'step','ticks':3}",
        "{'cmd':'advance','until':2.5}",
        "{'cmd':'advance','until':'rest'}",
        "{'cmd':'shoot','ball':1,'vx':2,'vy':-3,'follow':0.5,'side':-0.25}",
        "{'cmd':'place','ball':1,'x':2,'y':3}",
        "{'cmd':'rewind','seq':9}",
    };
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        char *text = double_quoted(COMMANDS[i]), id[COMMAND_ID_SIZE];
        Command command;
        Error error;
        assert_true(command_parse(text, strlen(text), &command, id, &error));
        Buffer written = {0};
        command_write(&written, &command);
        assert_string_equal(written.data, text);
        buffer_free(&written);
        command_clear(&command);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_command_with_arguments_that_reaches_a_table_can_be_written),
        cmocka_unit_test(a_command_is_written_as_it_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

carom_test(buffer carom_base)
carom_test(encoding carom_base)
carom_test(error carom_base)
carom_test(file carom_base)
carom_test(flags carom_base)
carom_test(json carom_json)
carom_test(json_meter carom_json)
carom_test(number carom_base)
carom_test(pack carom_base)
carom_test(suggest carom_base)
carom_test(text carom_base)

# The test's locale is compiled here, so that none need be installed. localedef warns about the
# categories that are left out, and exits with 1 although it writes the locale.
set(LOCALES "${CMAKE_CURRENT_BINARY_DIR}")
file(WRITE "${LOCALES}/ascii.charmap"
  "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n")
file(WRITE "${LOCALES}/comma.def"
  "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n")
execute_process(COMMAND localedef --quiet -c -f ./ascii.charmap -i ./comma.def ./comma
  WORKING_DIRECTORY "${LOCALES}")
carom_test(locale carom_json)
target_compile_definitions(test_base_locale PRIVATE LOCALE_FOLDER="${LOCALES}")

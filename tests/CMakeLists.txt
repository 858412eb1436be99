add_subdirectory(bench)
add_subdirectory(fuzz)

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(CMOCKA_FOUND)
  add_subdirectory(unit)
else()
  message(STATUS "cmocka was not found: the unit tests will not be built")
endif()

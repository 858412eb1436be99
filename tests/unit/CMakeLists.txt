# carom_test(NAME LIBRARY...) makes the test FOLDER.NAME from test_NAME.c.
function(carom_test name)
  get_filename_component(folder "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  set(target test_${folder}_${name})
  add_executable(${target} test_${name}.c)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${target} PRIVATE PkgConfig::CMOCKA ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME ${folder}.${name} COMMAND ${target})
  set_tests_properties(${folder}.${name} PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(base)
add_subdirectory(client)

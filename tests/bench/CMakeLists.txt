
add_executable(bench_engine engine.c ../unit/physics/trial.c)
target_include_directories(bench_engine PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(bench_engine PRIVATE carom_physics)
set_target_properties(bench_engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

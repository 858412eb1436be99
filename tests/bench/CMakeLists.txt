
add_executable(bench_engine engine.c ../unit/physics/trial.c)
target_include_directories(bench_engine PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(bench_engine PRIVATE carom_physics)
set_target_properties(bench_engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

# viewer.bench.js finds it beside the programs. It is not installed.
if(TARGET carom_viewer)
  add_executable(view-probe view_probe.c)
  target_link_libraries(view-probe PRIVATE carom_viewer)
  add_dependencies(programs view-probe)
endif()

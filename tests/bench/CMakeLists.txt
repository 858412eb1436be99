add_executable(bench_engine engine.c ../unit/physics/trial.c)
add_executable(bench_cloth cloth.c ../unit/physics/pool.c)
foreach(bench bench_engine bench_cloth)
  target_include_directories(${bench} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${bench} PRIVATE carom_physics)
  set_target_properties(${bench} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endforeach()

# viewer.bench.js finds it beside the programs. It is not installed.
if(TARGET carom_viewer)
  add_executable(view-probe view_probe.c)
  target_link_libraries(view-probe PRIVATE carom_viewer)
  add_dependencies(programs view-probe)
endif()

add_library(physics_fixtures STATIC audit.c oracle.c pool.c trial.c)
target_link_libraries(physics_fixtures PUBLIC carom_physics)

foreach(name cloth_exact cloth_law cloth_shots contact exact launch limits pinned placement queue statistics)
  carom_test(${name} physics_fixtures)
endforeach()

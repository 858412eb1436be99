add_library(physics_fixtures STATIC oracle.c trial.c)
target_link_libraries(physics_fixtures PUBLIC carom_physics)

foreach(name exact launch limits pinned placement queue statistics)
  carom_test(${name} physics_fixtures)
endforeach()

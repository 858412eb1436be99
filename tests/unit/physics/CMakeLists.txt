add_library(physics_fixtures STATIC audit.c oracle.c pool.c trial.c)
target_link_libraries(physics_fixtures PUBLIC carom_physics)

foreach(name cloth_exact cloth_law cloth_shots contact exact launch limits pinned placement queue statistics)
  carom_test(${name} physics_fixtures)
endforeach()

carom_test(experiment_rules physics_fixtures)
carom_test(experiment_world physics_fixtures)

carom_test(year physics_fixtures carom_scene)
target_sources(test_physics_year PRIVATE classic.c)
set_tests_properties(physics.year PROPERTIES TIMEOUT 3600) # A whole year, under a sanitizer.

# Once more without vector instructions, which must change no bit.
foreach(name exact launch pinned)
  add_test(NAME physics.${name}_without_vectors COMMAND test_physics_${name})
  set_tests_properties(physics.${name}_without_vectors PROPERTIES ENVIRONMENT CAROM_NO_VECTORS=1)
endforeach()

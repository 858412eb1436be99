add_library(carom_physics STATIC
  cloth.c cloth_impact.c contact.c disks.c elementary.c foresight.c outline.c
  grid.c heap.c lattice.c occupancy.c origin.c placement.c queue.c random.c sample.c schedule.c
  wedge.c world.c world_store.c)
target_link_libraries(carom_physics PUBLIC carom_base m)

# The inner loop runs through these files, and is a fifth faster when they are compiled as one.
set_target_properties(carom_physics PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(disks.c foresight.c grid.c heap.c origin.c queue.c schedule.c world.c
                            PROPERTIES UNITY_GROUP loop)

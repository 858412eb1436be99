add_library(carom_physics STATIC
  cloth.c cloth_impact.c contact.c disks.c elementary.c outline.c
  grid.c lattice.c occupancy.c origin.c placement.c queue.c random.c sample.c schedule.c
  wedge.c world.c world_store.c)
target_link_libraries(carom_physics PUBLIC carom_base m)

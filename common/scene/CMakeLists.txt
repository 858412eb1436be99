add_library(carom_scene STATIC
  ball_list.c color.c csv_file.c csv_header.c csv_rows.c group_list.c list_item.c obstacle_list.c
  scene.c scene_file.c scene_list.c setup.c setup_world.c)
carom_embed(carom_scene BUILTIN_SCENES "${PROJECT_SOURCE_DIR}/config/scenes" *.json)
target_link_libraries(carom_scene PUBLIC carom_physics carom_json PRIVATE ${CSV_LIBRARY})

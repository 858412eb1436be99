add_library(carom_wire STATIC impacts.c rows.c cloth.c motion.c wire.c)
target_link_libraries(carom_wire PUBLIC carom_table)

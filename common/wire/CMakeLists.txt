add_library(carom_wire STATIC csv.c frame.c gas.c motion.c status.c wire.c xyz.c)
target_link_libraries(carom_wire PUBLIC carom_table)

add_library(carom_wire STATIC csv.c frame.c wire.c xyz.c)
target_link_libraries(carom_wire PUBLIC carom_table)

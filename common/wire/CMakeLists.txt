add_library(carom_wire STATIC csv.c wire.c)
target_link_libraries(carom_wire PUBLIC carom_table)

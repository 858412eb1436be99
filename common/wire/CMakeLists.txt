add_library(carom_wire STATIC wire.c)
target_link_libraries(carom_wire PUBLIC carom_table)

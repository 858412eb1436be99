add_executable(carom main.c run.c)
target_link_libraries(carom PRIVATE carom_wire)
install(TARGETS carom)

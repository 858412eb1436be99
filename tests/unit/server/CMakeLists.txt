carom_test(guard carom_server_net)
carom_test(log carom_server_core)
carom_test(pool carom_server_core)
carom_test(ticker carom_server_core)

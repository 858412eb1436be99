carom_test(checkpoint carom_table)

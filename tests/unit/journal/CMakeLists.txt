carom_test(checkpoint carom_table)
carom_test(cloth_checkpoint carom_table)

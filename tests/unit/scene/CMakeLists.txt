carom_test(scene carom_table)
carom_test(particle_file carom_table)
carom_test(csv_file carom_table)

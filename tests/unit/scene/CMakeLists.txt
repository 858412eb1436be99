carom_test(scene carom_table)
carom_test(particle_file carom_table)

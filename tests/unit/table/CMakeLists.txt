carom_test(table carom_table)
carom_test(wire carom_wire)
carom_test(laws carom_table)
carom_test(command_rows carom_table)

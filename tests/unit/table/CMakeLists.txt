carom_test(table carom_table)
carom_test(wire carom_wire)

carom_test(library carom_library)

carom_test(series carom_recording)
carom_test(compare carom_recording)

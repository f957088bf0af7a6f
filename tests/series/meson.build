unit_tests += {'series': files('c_test.cc', 'series_test.cc', 'shards_test.cc')}

unit_tests += {'jump': files('advance_test.cc', 'search_test.cc', 'wide_test.cc')}

unit_tests += {'engine': files('engine_test.cc')}

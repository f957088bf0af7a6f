unit_tests += {'options_json': files('options_json_test.cc')}

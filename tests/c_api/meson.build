unit_tests += {'c_api': files('c_api_test.cc')}

unit_tests += {'checkpoint': files('files_test.cc', 'json_test.cc')}

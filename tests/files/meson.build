unit_tests += {'files': files('files_test.cc', 'json_test.cc')}

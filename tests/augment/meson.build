unit_tests += {'augment': files('batches_test.cc', 'crop_test.cc', 'options_json_test.cc')}

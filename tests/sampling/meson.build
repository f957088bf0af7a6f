unit_tests += {'sampling': files('accuracy_test.cc', 'contract_test.cc', 'fit_test.cc')}
unit_tests += {'augmentation': files('batches_test.cc', 'crop_test.cc')}

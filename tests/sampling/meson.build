unit_tests += {'sampling': files('accuracy_test.cc', 'contract_test.cc', 'fit_test.cc')}

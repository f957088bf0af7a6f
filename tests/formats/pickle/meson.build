pickle_test_sources = files('pickle_test.cc')
if zip_dep.found()
  pickle_test_sources += files('torch_save_test.cc')
else
  pickle_test_sources += files('without_zip_test.cc')
endif
unit_tests += {'pickle': pickle_test_sources}

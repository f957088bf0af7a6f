unit_tests += {'formats': files('conversion_test.cc', 'look_alike_test.cc', 'text_test.cc')}
unit_tests += {'cpp_formats': files('own_checkpoint_test.cc', 'wide_test.cc')}
subdir('pickle')

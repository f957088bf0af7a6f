unit_tests += {'formats': files('conversion_test.cc', 'look_alike_test.cc', 'text_test.cc')}
subdir('pickle')

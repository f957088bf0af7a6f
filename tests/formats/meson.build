unit_tests += {'formats': files('conversion_test.cc', 'text_test.cc')}
subdir('pickle')

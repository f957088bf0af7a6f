unit_tests += {'options_json': files('options_json_test.cc')}
unit_tests += {'formats': files('conversion_test.cc', 'text_test.cc')}
subdir('pickle')

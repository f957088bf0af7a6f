library_sources += files(
  'cpp_text.cc',
  'crc64.cc',
  'decode.cc',
  'encode.cc',
  'gsl.cc',
  'json_checkpoint.cc',
  'json_reader.cc',
  'json_state.cc',
  'number_list.cc',
  'portable.cc',
  'python_literal.cc',
  'python_text.cc',
  'pytorch.cc',
  'r_seed.cc',
  'text.cc',
)
library_sources += files('python_forms.cc', 'python_states.cc', 'python_value.cc')
library_sources += files('options_json.cc')
subdir('pickle')

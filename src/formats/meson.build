library_sources += files('pytorch.cc')
library_sources += files('python_forms.cc', 'python_states.cc', 'python_value.cc')
library_sources += files('options_json.cc')

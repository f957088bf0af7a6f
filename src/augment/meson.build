library_sources += files('batches.cc', 'crop.cc', 'log_transform.cc', 'options_json.cc')

library_sources += files('boundary.cc', 'engine.cc', 'files.cc', 'samplers.cc')

library_sources += files('bounded.cc')

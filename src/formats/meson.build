library_sources += files('pytorch.cc')

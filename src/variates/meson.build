library_sources += files('bounded.cc', 'box_muller.cc')

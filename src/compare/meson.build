library_sources += files('audit.cc', 'diff.cc', 'others.cc')

library_sources += files('access.cc', 'atomic_file.cc', 'checkpoint.cc', 'files.cc', 'temporary_file.cc')

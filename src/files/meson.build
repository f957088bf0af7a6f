library_sources += files('atomic_file.cc', 'checkpoint.cc', 'files.cc', 'temporary_file.cc')

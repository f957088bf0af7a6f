library_sources += files('crc64.cc', 'names.cc', 'progress.cc')

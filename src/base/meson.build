library_sources += files('crc64.cc', 'names.cc', 'natural.cc', 'progress.cc')

# The shared library hides these, so the command has its own copy.
base_for_cli = files('natural.cc')

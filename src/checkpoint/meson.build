library_sources += files(
  'atomic_file.cc',
  'audit.cc',
  'checkpoint.cc',
  'diff.cc',
  'files.cc',
  'temporary_file.cc',
)

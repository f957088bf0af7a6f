library_sources += files(
  'integers.cc',
  'reals.cc',
  'seeding.cc',
  'sequences.cc',
  'sha512.cc',
)

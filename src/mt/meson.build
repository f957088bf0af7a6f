library_sources += files(
  'seed_sequence.cc',
  'seeding.cc',
  'state.cc',
  'window.cc',
)

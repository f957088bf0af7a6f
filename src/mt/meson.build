library_sources += files(
  'seed_sequence.cc',
  'seeding.cc',
  'snapshot_names.cc',
  'state.cc',
  'window.cc',
)

library_sources += files(
  'block.cc',
  'dispatch.cc',
  'sieve.cc',
  'uniform.cc',
  'unit_disc.cc',
)

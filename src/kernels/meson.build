library_sources += files(
  'block.cc',
  'dispatch.cc',
  'sieve.cc',
  'polar.cc',
  'pytorch.cc',
  'uniform.cc',
  'unit_disc.cc',
)

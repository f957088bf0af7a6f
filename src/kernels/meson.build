library_sources += files(
  'block.cc',
  'dispatch.cc',
  'find.cc',
  'polynomial_apply.cc',
  'polynomial_square.cc',
  'sieve.cc',
  'polar.cc',
  'pytorch.cc',
  'logarithm.cc',
  'normal.cc',
  'uniform.cc',
  'unit_disc.cc',
)
library_sources += files('r_variates.cc')

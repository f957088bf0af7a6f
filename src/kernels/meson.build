library_sources += files(
  'block.cc',
  'box_muller.cc',
  'dispatch.cc',
  'logarithm.cc',
  'normal.cc',
  'polynomial_apply.cc',
  'polynomial_square.cc',
  'pytorch_variates.cc',
  'r_variates.cc',
  'sieve.cc',
  'uniform.cc',
  'unit_disc.cc',
)

library_sources += files(
  'binomial.cc',
  'binomial_quantile.cc',
  'gamma.cc',
  'generator.cc',
  'poisson.cc',
  'sample.cc',
  'variates.cc',
  'weighted_sample.cc',
)

library_sources += files(
  'binomial.cc',
  'choice.cc',
  'exponential_layers.cc',
  'generator.cc',
  'integers.cc',
  'jumped.cc',
  'normal_layers.cc',
  'poisson.cc',
  'polar.cc',
  'random_state.cc',
  'seeding.cc',
  'ziggurat.cc',
)

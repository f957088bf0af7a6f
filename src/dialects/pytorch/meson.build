library_sources += files(
  'generator.cc',
  'integers.cc',
  'multinomial.cc',
  'normal.cc',
  'top_k.cc',
  'uniform.cc',
)

library_sources += files(
  'counts.cc',
  'fixed_cost.cc',
  'gamma.cc',
  'integers.cc',
  'parallel.cc',
  'shuffle.cc',
  'weight_table.cc',
)

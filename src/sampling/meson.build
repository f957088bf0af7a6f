library_sources += files('bounded.cc')
library_sources += files('box_muller.cc')
library_sources += files(
  'bounded.cc',
  'counts.cc',
  'fixed_cost.cc',
  'gamma.cc',
  'integers.cc',
  'log_transform.cc',
  'parallel.cc',
  'shuffle.cc',
  'weight_table.cc',
)
library_sources += files('batches.cc', 'crop.cc')

library_sources += files(
  'archive.cc',
  'literals.cc',
  'rebuilder.cc',
  'sources.cc',
  'torch_read.cc',
  'torch_write.cc',
  'unpickler.cc',
)

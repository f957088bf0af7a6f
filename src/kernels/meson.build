library_sources += files(
  'block.cc',
  'dispatch.cc',
  'uniform.cc',
)

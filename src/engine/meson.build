library_sources += files(
  'advance.cc',
  'engine.cc',
  'engine_text.cc',
)

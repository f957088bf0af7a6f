library_sources += files(
  'advance.cc',
  'engine.cc',
  'stoppable.cc',
  'engine_text.cc',
)

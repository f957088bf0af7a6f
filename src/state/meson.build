library_sources += files('names.cc', 'seed_sequence.cc', 'seeding.cc', 'state.cc', 'window.cc')

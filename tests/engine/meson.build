unit_tests += {
  'engine': files('engine_test.cc', 'state_test.cc', 'text_test.cc'),
  'bookmark': files('bookmark_test.cc'),
  'highway_host': files('highway_host_test.cc'),
  'threads': files('threads_test.cc'),
  'allocation': files('allocation_test.cc'),
}

library_sources += files(
  'advance.cc',
  'distance.cc',
  'distance_text.cc',
  'fingerprint.cc',
  'landmarks.cc',
  'polynomial.cc',
  'search.cc',
  'search_neighbours.cc',
  'search_pairs.cc',
  'stepping.cc',
  'substream.cc',
)

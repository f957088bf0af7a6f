transcript = files('transcript.cc')
unit_tests += {'pytorch': files('pytorch_test.cc', 'libm_test.cc') + transcript}
unit_tests += {'cpython': files('cpython_test.cc') + transcript}
unit_tests += {'r': files('r_test.cc') + transcript}
unit_tests += {'numpy': files('numpy_test.cc', 'numpy_transcript_test.cc') + transcript}
unit_tests += {'progress': files('progress_test.cc'), 'dialect_table': files('table_test.cc')}
unit_tests += {'long_fills': files('long_fills_test.cc')}
unit_tests += {'other_generators': files('other_generators_test.cc')}

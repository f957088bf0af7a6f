transcript = files('transcript.cc')

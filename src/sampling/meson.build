library_sources += files('bounded.cc')
library_sources += files('box_muller.cc')

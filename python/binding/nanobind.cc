// nanobind's runtime, which comes as source.
#include <nb_combined.cpp>

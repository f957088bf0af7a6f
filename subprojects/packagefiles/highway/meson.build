# Replaces Highway's own build, which needs Meson 1.3. twistate links only its CPU detection.
project('highway', 'cpp', version: '1.4.0', license: 'Apache-2.0 OR BSD-3-Clause')

includes = include_directories('.')
library = static_library(
  'hwy',
  'hwy/abort.cc',
  'hwy/targets.cc',
  cpp_args: '-DHWY_STATIC_DEFINE',
  include_directories: includes,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['cpp_std=c++17'],
  pic: true,
)
meson.override_dependency(
  'libhwy',
  declare_dependency(
    compile_args: '-DHWY_STATIC_DEFINE',
    include_directories: includes,
    link_with: library,
  ),
)

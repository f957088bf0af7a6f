# doctest's own build offers <doctest.h>, but installed copies offer <doctest/doctest.h>.
project('doctest', version: '2.4.12', license: 'MIT')

meson.override_dependency('doctest', declare_dependency(include_directories: '.'))

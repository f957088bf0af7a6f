unit_tests += {'c_api': files('c_api_test.cc', 'engine64_test.cc', 'samplers_test.cc')}
unit_tests += {'c_checkpoint': files('checkpoint_test.cc')}

# Only tests and examples need these compilers.
has_c = add_languages('c', native: false, required: false)
has_fortran = add_languages('fortran', native: false, required: false)

test_gsl_dep = dependency('gsl', required: false, include_type: 'system')
if has_c and test_gsl_dep.found()
  program = executable(
    'gsl_test',
    'gsl_test.cc',
    'gsl_from_c.c',
    c_args: '-Wpedantic',
    dependencies: [test_support_dep, test_gsl_dep],
    override_options: 'c_std=c99',
  )
  test('gsl', program, suite: 'unit', timeout: 900)
endif

if has_fortran
  fortran_dep = declare_dependency(
    link_with: static_library(
      'twistate_fortran',
      files('../../include' / fortran_dir / 'twistate.f90'),
      override_options: ['fortran_std=f2008', 'warning_level=3'],
    ),
    dependencies: twistate_dep,
  )
  program = executable(
    'fortran_test',
    'fortran_test.f90',
    'fortran_peers.cc',
    fortran_args: '-Wno-compare-reals',
    dependencies: fortran_dep,
    link_args: runtime_libraries,
    link_language: 'fortran',
    override_options: 'fortran_std=f2008',
  )
  test('fortran', program, args: meson.current_build_dir() / 'fortran.state', suite: 'unit')
  test(
    'fortran_stops_without_stat',
    find_program('sh'),
    args: ['-c', 'said=$("$0" stop 2>&1); [ $? = 2 ] && echo "$said" | grep absent.json', program],
    suite: 'unit',
  )
endif

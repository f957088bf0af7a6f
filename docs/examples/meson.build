mpi_dep = dependency('mpi', language: 'cpp', required: false, include_type: 'system')
if mpi_dep.found() and not meson.is_cross_build()
  executable(
    'monte_carlo_mpi',
    'monte_carlo_mpi.cc',
    cpp_args: ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX'],
    dependencies: [twistate_dep, mpi_dep],
  )
endif

resume_example = executable('resume', 'resume.cc', dependencies: twistate_dep)

test(
  'augmentation_example',
  executable('augmentation', 'augmentation.cc', dependencies: twistate_dep),
  args: meson.current_build_dir() / 'augmentation.json',
  suite: 'examples',
)

# Only the examples need these compilers.
walks = {'c': ['walk.c', 'c_std=c99'], 'fortran': ['walk.f90', 'fortran_std=f2008']}
foreach language, recipe : walks
  if add_languages(language, native: false, required: false)
    walk = executable(
      'walk_' + language,
      recipe[0],
      dependencies: twistate_dep,
      link_language: language,
      override_options: [recipe[1], 'warning_level=3'],
    )
    state_file = meson.current_build_dir() / 'walk_@0@.json'.format(language)
    test(language + '_example', walk, args: state_file, suite: 'examples')
  endif
endforeach
if build_cli
  test('resume_example', find_program('resume.sh'), args: [resume_example, twistate_cli], suite: 'examples')
endif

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
executable('restart', 'restart.cc', dependencies: twistate_dep, override_options: 'cpp_std=c++17')

test(
  'augmentation_example',
  executable('augmentation', 'augmentation.cc', dependencies: twistate_dep),
  args: meson.current_build_dir() / 'augmentation.json',
  suite: 'examples',
)

walks = {}
if has_c
  walks += {'c': ['walk.c', 'c_std=c99', twistate_dep]}
endif
if has_fortran
  walks += {'fortran': ['walk.f90', 'fortran_std=f2008', fortran_dep]}
endif
foreach language, recipe : walks
  walk = executable(
    'walk_' + language,
    recipe[0],
    dependencies: recipe[2],
    link_language: language,
    override_options: [recipe[1], 'warning_level=3'],
  )
  state_file = meson.current_build_dir() / 'walk_@0@.json'.format(language)
  test(language + '_example', walk, args: state_file, suite: 'examples')
endforeach
if build_cli
  test('resume_example', find_program('resume.sh'), args: [resume_example, twistate_cli], suite: 'examples')
endif

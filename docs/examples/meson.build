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

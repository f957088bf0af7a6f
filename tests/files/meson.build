unit_tests += {'files': files('files_test.cc', 'guard_test.cc', 'json_test.cc')}
unit_tests += {'binary': files('binary_test.cc', 'binary_damage_test.cc')}
if host_machine.system() == 'linux'
  unit_tests += {'access': files('access_test.cc')}
endif

program = executable(
  'fast_math_test',
  'fast_math_test.cc',
  link_args: '-ffast-math',
  dependencies: test_support_dep,
)
test('files_fast_math', program, suite: 'unit')

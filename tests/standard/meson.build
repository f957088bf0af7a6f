unit_tests += {'standard': files('ahead_test.cc', 'fill_test.cc', 'interface_test.cc')}

fast_math_flags = caller_flags['fast_math'] + native
# The second program of each library shows that the caller's flags do not reach the values.
foreach library : ['libstdcxx', 'libcxx']
  foreach name, flags : {library: ['-DSCRIPT_ALL_TYPES'], library + '_fast_math': fast_math_flags}
    program = executable(
      name + '_test',
      'replay_test.cc',
      cpp_args: ['-DTWISTATE_NAMESPACE=' + library, flags],
      link_args: flags,
      dependencies: test_support_dep,
    )
    test(name, program, suite: 'unit', timeout: 900)
  endforeach
endforeach

unit_tests += {'files': files('files_test.cc', 'guard_test.cc', 'json_test.cc')}
if host_machine.system() == 'linux'
  unit_tests += {'access': files('access_test.cc')}
endif

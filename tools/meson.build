if get_option('cli')
  subdir('cli')
endif
if get_option('benchmarks')
  subdir('bench')
endif

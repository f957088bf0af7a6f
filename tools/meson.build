if build_cli
  subdir('cli')
endif
if get_option('benchmarks')
  subdir('bench')
endif

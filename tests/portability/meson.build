# Run by tools/portability.
executable('exchange', 'exchange.cc', cpp_args: test_args, dependencies: twistate_internal_dep)

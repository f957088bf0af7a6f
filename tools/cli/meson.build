cli11_dep = dependency('CLI11', version: '>=2.1', include_type: 'system')

# CLI11 builds in a fraction of the time unoptimised, and parsing is over in an instant anyway.
cli_parser = static_library(
  'cli_parser',
  'parser.cc',
  include_directories: private_includes,
  dependencies: [twistate_dep.partial_dependency(includes: true), cli11_dep],
  override_options: ['cpp_std=c++20', 'optimization=0'],
)

twistate_cli = executable(
  'twistate',
  'arguments.cc',
  'audit/report.cc',
  'audit/survey.cc',
  'commands/about.cc',
  'commands/audit.cc',
  'commands/batches.cc',
  'commands/commands.cc',
  'commands/crop.cc',
  'commands/diff.cc',
  'commands/diff_traces.cc',
  'commands/draw.cc',
  'commands/inspect.cc',
  'commands/states.cc',
  'completion.cc',
  'draw/kinds.cc',
  'draw/recipes.cc',
  'draw/sampler.cc',
  'draw/values.cc',
  'folders/folder.cc',
  'folders/names.cc',
  'folders/ranks.cc',
  'folders/steps.cc',
  'help.cc',
  'json_text.cc',
  'main.cc',
  'messages.cc',
  'output.cc',
  'parting.cc',
  'result_guard.cc',
  'seeds.cc',
  'source.cc',
  'state_file.cc',
  'streams.cc',
  'traces.cc',
  base_for_cli,
  include_directories: private_includes,
  link_with: cli_parser,
  dependencies: twistate_dep,
  install: true,
  install_rpath: command_rpath,
  override_options: target_options,
)
meson.override_find_program('twistate', twistate_cli)

# These come from running the command, which a cross build cannot do.
if not meson.is_cross_build()
  data = get_option('datadir')
  foreach file, recipe : {
    'twistate.1': [['man'], get_option('mandir') / 'man1'],
    'twistate.bash': [['completion', 'bash'], data / 'bash-completion/completions'],
    '_twistate': [['completion', 'zsh'], data / 'zsh/site-functions'],
    'twistate.fish': [['completion', 'fish'], data / 'fish/vendor_completions.d'],
  }
    custom_target(
      output: file,
      command: [twistate_cli, recipe[0]],
      capture: true,
      install: true,
      install_dir: recipe[1],
    )
  endforeach
endif

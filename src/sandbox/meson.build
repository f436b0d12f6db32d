profiles = meson.project_source_root() / 'data/profiles'
profile_table = custom_target(
  input: files(
    profiles / 'base.json',
    profiles / 'claude.json',
    profiles / 'codex.json',
    profiles / 'copilot.json',
    profiles / 'cursor.json',
    profiles / 'gemini.json',
    profiles / 'opencode.json',
    profiles / 'qwen.json',
  ),
  output: 'profiles.c',
  command: [python, files(profiles / 'compile.py'), '@OUTPUT@', '@INPUT@'],
)

filter_compiler = executable(
  'filter-compile',
  files('broker/calls.c', 'filter-compile.c'),
  include_directories: includes,
  dependencies: [glib, dependency('libseccomp', version: '>= 2.5', include_type: 'system')],
)
filter_table = custom_target(output: 'filters.c', command: filter_compiler, capture: true)

sandbox_sources = files(
  'backends.c',
  'confinement.c',
  'floor.c',
  'git.c',
  'hook-socket.c',
  'keeper.c',
  'landlock.c',
  'listener.c',
  'mount-inside.c',
  'mount-layout.c',
  'mount.c',
  'packet.c',
  'plan-environment.c',
  'plan-grants.c',
  'plan-names.c',
  'plan-network.c',
  'plan-places.c',
  'plan-tracked.c',
  'plan.c',
  'profile.c',
  'proxy-request.c',
  'proxy-resolve.c',
  'proxy.c',
  'refusals.c',
  'remedy.c',
  'run.c',
  'temporary.c',
  'tree.c',
) + [profile_table, filter_table]
sandbox_dependencies = [gate, dependency('threads')]

subdir('broker')

sandbox = declare_dependency(
  link_with: static_library('sandbox', sandbox_sources, dependencies: sandbox_dependencies),
  dependencies: sandbox_dependencies,
)

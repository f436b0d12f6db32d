# No library holds the code of `c3 access import` or of c3-unpack.
program_sources = files(
  '../../src/cli/access/import-files.c',
  '../../src/cli/access/import-patterns.c',
  '../../src/cli/access/import-rules.c',
  '../../src/cli/access/project.c',
  '../../src/cli/cli.c',
  '../../src/cli/output.c',
  '../../src/sandbox/image/program/layer.c',
)
fuzzed = declare_dependency(
  sources: program_sources
  + files('calls.c', 'git.c', 'image.c', 'proxy.c', 'records.c', 'rules.c', 'secrets.c', 'syntax.c', 'targets.c'),
  dependencies: [gate, shell, clients, proxy, secrets] + unpacker_dependencies,
  link_args: '-Wl,--wrap=c3_git_objects_read,--wrap=c3_git_objects_resolve,--wrap=c3_temporary_remove_shared',
)
suites += {'fuzz': {'sources': files('replay-test.cpp'), 'dependencies': fuzzed}}

# Only scripts/fuzz builds it, with clang.
executable(
  'fuzzer',
  'entry.c',
  include_directories: include_directories('..'),
  dependencies: fuzzed,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)

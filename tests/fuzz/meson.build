fuzzed = [gate, shell, clients, proxy, secrets]
suites += {'fuzz': {'sources': files('exchange.c', 'replay-test.cpp', 'targets.c'), 'dependencies': fuzzed}}

# Only scripts/fuzz builds it, with clang.
executable(
  'fuzzer',
  'entry.c',
  'exchange.c',
  'targets.c',
  include_directories: include_directories('..'),
  dependencies: fuzzed,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)

suites += {
  'policy': {'sources': files('builtins-test.cpp', 'decide-test.cpp', 'glob-test.cpp', 'harness.c'), 'dependencies': policy},
}

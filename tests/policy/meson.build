suites += {
  'policy': {'sources': files('decide-test.cpp', 'glob-test.cpp', 'harness.c'), 'dependencies': policy},
}

suites += {
  'policy': {'sources': files('clients-test.cpp', 'decide-test.cpp', 'glob-test.cpp', 'harness.c'), 'dependencies': policy},
}

suites += {
  'sandbox': {
    'sources': files('confine-test.cpp', 'harness.c', 'plan-test.cpp', 'proxy-test.cpp', 'supervisor-test.cpp', 'unseen-test.cpp'),
    'dependencies': [sandbox, keyring_support],
  },
}

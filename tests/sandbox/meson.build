suites += {
  'sandbox': {
    'sources': files('client-test.cpp', 'confine-test.cpp', 'harness.c', 'home-test.cpp', 'kits-test.cpp', 'plan-test.cpp', 'proxy-test.cpp', 'shell-init-test.cpp', 'supervisor-test.cpp', 'unseen-test.cpp'),
    'dependencies': [proxy, keyring_support],
  },
}

suites += {
  'faults': {
    'sources': files('drafts-test.cpp', 'faults-test.cpp', 'proxy-test.cpp', 'stores-test.cpp'),
    'dependencies': keyring_support,
  },
}

keyring_support = declare_dependency(
  link_with: static_library(
    'keyring-support',
    files('../support/keyring.cpp'),
    dependencies: support,
    override_options: test_options,
  ),
)

suites += {
  'keyring': {
    'sources': files('switching-test.cpp', 'second-key-test.cpp', 'providers-test.cpp'),
    'dependencies': keyring_support,
  },
}

suites += {'faults': {'sources': files('drafts-test.cpp', 'faults-test.cpp'), 'dependencies': keyring_support}}

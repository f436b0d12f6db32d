suites += {'faults': {'sources': files('faults-test.cpp'), 'dependencies': keyring_support}}

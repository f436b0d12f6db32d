suites += {'bindings': {'sources': files('bindings-test.cpp'), 'dependencies': keyring_support}}

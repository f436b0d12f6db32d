executable('approvals-caller', 'caller.c', dependencies: gate)
suites += {'approvals': {'sources': files('requests-test.cpp', 'watch-test.cpp'), 'dependencies': keyring_support}}

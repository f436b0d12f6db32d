suites += {'deck': {'sources': files('../support/keyring.cpp', 'deck-test.cpp')}}

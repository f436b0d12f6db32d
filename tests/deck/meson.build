suites += {'deck': {'sources': files('deck-test.cpp')}}

suites += {'packaging': {'sources': files('install-test.cpp')}}

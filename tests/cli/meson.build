suites += {'cli': {'sources': files('access-test.cpp', 'commands-test.cpp', 'secrets-test.cpp')}}

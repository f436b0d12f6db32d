suites += {'cli': {'sources': files('commands-test.cpp')}}

suites += {'leases': {'sources': files('gate-test.cpp', 'locks-test.cpp', 'stress-test.cpp')}}

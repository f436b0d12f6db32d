suites += {'undo': {'sources': files('faults-test.cpp', 'saving-test.cpp', 'undo-test.cpp')}}

programs += executable('gate-staged', 'staged.c', dependencies: mcp)
programs += executable('gate-late-write', 'late-write.c', dependencies: gate)
suites += {'gate': {'sources': files('saver-test.cpp', 'stages-test.cpp')}}

programs += executable('gate-staged', 'staged.c', dependencies: mcp)
suites += {'gate': {'sources': files('stages-test.cpp')}}

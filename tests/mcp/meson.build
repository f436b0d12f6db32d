seccomp_for_tests = dependency('libseccomp', include_type: 'system')
programs += executable('mcp-without', 'without.c', dependencies: seccomp_for_tests)

suites += {
  'mcp': {'sources': files('client.cpp', 'protocol-test.cpp', 'files-test.cpp', 'keeping-test.cpp', 'commands-test.cpp')},
}

# These run inside a sandbox, where a sanitizer's own calls would get in the way.
foreach name : ['probe', 'random-calls']
  programs += executable(
    name,
    name + '.c',
    dependencies: [glib, dependency('libseccomp', include_type: 'system')],
    override_options: ['b_sanitize=none'],
  )
endforeach

suites += {
  'broker': {
    'sources': files(
      'checkout-test.cpp',
      'fidelity-test.cpp',
      'git-test.cpp',
      'guard-test.cpp',
      'layouts-test.cpp',
      'reasons-test.cpp',
    ),
    'dependencies': keyring_support,
  },
}

policy_library = static_library(
  'policy',
  files(
    'agent-lock.c',
    'builtins.c',
    'config-edit.c',
    'config-json.c',
    'config-lists.c',
    'config-settings.c',
    'config-switches.c',
    'config.c',
    'decide.c',
    'decision.c',
    'git-keys.c',
    'glob-braces.c',
    'glob-segment.c',
    'glob.c',
    'grant.c',
    'host.c',
    'key.c',
    'labels.c',
    'match.c',
    'policy.c',
    'refusal.c',
    'roots.c',
    'rule.c',
    'scan.c',
    'survey.c',
    'switches.c',
    'tree.c',
    'twins.c',
    'view.c',
  ),
  tier1_table,
  dependencies: [base, yaml],
  gnu_symbol_visibility: 'hidden',
)
policy = declare_dependency(link_with: policy_library, dependencies: [base, yaml])

libc3guard = shared_library(
  'c3guard',
  'guard.c',
  dependencies: policy,
  gnu_symbol_visibility: 'hidden',
  version: '0.1.0',
  install: true,
)
install_headers('../../include/c3/guard.h', subdir: 'c3')
import('pkgconfig').generate(libc3guard, description: 'Asks c3 whether an agent may touch a file')

policy_library = static_library(
  'policy',
  files(
    'aliases.c',
    'config/agent-lock.c',
    'config/builtins.c',
    'config/config.c',
    'config/edit.c',
    'config/grant.c',
    'config/host.c',
    'config/json.c',
    'config/lists.c',
    'config/rule.c',
    'config/settings.c',
    'config/switches.c',
    'decide.c',
    'decision.c',
    'glob/braces.c',
    'glob/glob.c',
    'glob/key.c',
    'glob/segment.c',
    'labels.c',
    'match.c',
    'network.c',
    'paths/roots.c',
    'paths/view.c',
    'policy.c',
    'refusal.c',
    'scan.c',
    'survey.c',
    'switches.c',
    'tree.c',
  ),
  tier1_table,
  dependencies: [git, yaml],
  gnu_symbol_visibility: 'hidden',
)
policy = declare_dependency(link_with: policy_library, dependencies: [git, yaml])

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

# Each has its clients/NAME.json. c3 lists them in this order.
client_names = ['claude', 'codex', 'gemini', 'qwen', 'copilot', 'opencode', 'cursor']

client_data = []
foreach name : client_names
  client_data += files('clients' / name + '.json')
endforeach

client_tables = custom_target(
  input: client_data,
  output: ['client-ids.h', 'client-marks.c'],
  command: [python, files('compile-clients.py'), '@OUTPUT@', '@INPUT@'],
)
client_ids = declare_dependency(sources: client_tables[0], include_directories: include_directories('.'))
client_marks = client_tables[1]

profile_table = custom_target(
  input: files('profiles/base.json') + client_data,
  output: 'profiles.c',
  command: [python, files('profiles/compile.py'), '@OUTPUT@', '@INPUT@'],
)

kit_data = files('profiles/kits.json')
kit_table = custom_target(
  input: kit_data,
  output: 'kits.c',
  command: [python, files('profiles/compile-kits.py'), '@OUTPUT@', '@INPUT@'],
)

# Each but the first is a group. c3 lists them in this order.
builtin_files = [
  'tier0', 'env-files', 'keys', 'passwords', 'code-hosts', 'registries', 'clouds', 'databases', 'browsers',
  'histories', 'logins', 'control', 'clients', 'startup',
]

builtin_data = []
foreach name : builtin_files
  builtin_data += files('builtins' / name + '.json')
endforeach

builtin_tables = custom_target(
  input: builtin_data + client_data,
  output: 'builtin-tables.c',
  command: [python, files('compile-builtins.py'), '@OUTPUT@', '@INPUT@'],
)

opencode_plugin = custom_target(
  input: 'clients/opencode-plugin.js',
  output: 'opencode-plugin.c',
  command: [python, files('embed-text.py'), 'c3_opencode_plugin', '@INPUT@', '@OUTPUT@'],
)

secret_lists = custom_target(
  input: files('secrets/keys.txt', 'secrets/prefixes.txt', 'secrets/settings.txt', 'secrets/urls.txt'),
  output: 'secret-lists.c',
  command: [python, files('compile-lists.py'), 'secrets/lists.h', '@OUTPUT@', '@INPUT@'],
)

generated_lists = custom_target(
  input: files('undo/folders.txt'),
  output: 'generated-lists.c',
  command: [python, files('compile-lists.py'), 'git/generated.h', '@OUTPUT@', '@INPUT@'],
)

import_lists = custom_target(
  input: files('clients/imports.txt'),
  output: 'import-lists.c',
  command: [python, files('compile-lists.py'), 'clients/setup/import-lists.h', '@OUTPUT@', '@INPUT@'],
)

scratch_lists = custom_target(
  input: files('undo/scratch.txt', 'profiles/base.json'),
  output: 'scratch-lists.c',
  command: [python, files('compile-lists.py'), 'shell/eval/scratch.h', '@OUTPUT@', '@INPUT@'],
)

client_data = files(
  'clients/claude.json',
  'clients/codex.json',
  'clients/copilot.json',
  'clients/cursor.json',
  'clients/gemini.json',
  'clients/opencode.json',
  'clients/qwen.json',
)

tier1_table = custom_target(
  input: files('builtins/secrets.json', 'builtins/control.json') + client_data,
  output: 'tier1-builtins.c',
  command: [python, files('compile-builtins.py'), '@OUTPUT@', '@INPUT@'],
)

opencode_plugin = custom_target(
  input: 'clients/opencode-plugin.js',
  output: 'opencode-plugin.c',
  command: [python, files('embed-text.py'), 'c3_opencode_plugin', '@INPUT@', '@OUTPUT@'],
)

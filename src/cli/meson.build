cli_sources = files(
  'access-check.c',
  'access-edit.c',
  'access-list.c',
  'access-validate.c',
  'cli.c',
  'commands.c',
  'group.c',
  'main.c',
  'output.c',
)
cli_dependencies = [
  gate,
]

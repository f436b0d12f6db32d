secrets_sources = files(
  'document.c',
  'dotenv-edit.c',
  'formats/dotenv-dialects.c',
  'formats/dotenv-syntax.c',
  'formats/dotenv.c',
  'layer.c',
  'load.c',
  'masker.c',
  'matcher.c',
  'redactor.c',
  'secret.c',
  'settings.c',
  'spellings.c',
  'url.c',
  'words.c',
)
secrets = declare_dependency(
  link_with: static_library('secrets', secrets_sources, secret_lists, dependencies: policy),
  dependencies: policy,
)

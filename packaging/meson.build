datadir = get_option('datadir')

custom_target(
  input: 'c3.1.in',
  output: ['c3.1', 'c3', '_c3', 'c3.fish'],
  command: [python, files('describe.py'), c3, ' '.join(client_names), kit_data, '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: [
    get_option('mandir') / 'man1',
    datadir / 'bash-completion/completions',
    datadir / 'zsh/site-functions',
    datadir / 'fish/vendor_completions.d',
  ],
)
install_man('c3-keyring.1', 'c3-config.5')
if has_sandbox
  install_man('c3-proxy.1', 'c3-unpack.1')
endif
install_data('bwrap.apparmor', 'config.schema.json', install_dir: datadir / 'c3')

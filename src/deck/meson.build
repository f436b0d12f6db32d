deck_page = custom_target(
  input: files('../../data/deck/page.html', '../../data/deck/page.css', '../../data/deck/page.js'),
  output: 'page.c',
  command: [python, files('../../data/deck/compile-page.py'), '@OUTPUT@', '@INPUT@'],
)
deck_dependencies = [policy, audit, keyring, approvals, leases, undo]
deck = declare_dependency(
  link_with: static_library(
    'deck',
    files('deck.c', 'format.c', 'history.c'),
    deck_page,
    dependencies: deck_dependencies,
  ),
  dependencies: deck_dependencies,
)

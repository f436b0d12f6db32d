import('i18n').gettext('c3', preset: 'glib')

/* Shared by the readers of a config's parts. */
#pragma once

#include "base/json-doc.h"
#include "policy/config/config.h"

C3Config *c3_config_new (const char *file, C3Scope scope);
/* Marks it corrupt, unless @error says that the file does not exist. */
void c3_config_reject (C3Config *self, const GError *error);

typedef C3Glob *(*C3GlobMaker) (const char *text, GError **error);

/* Both count against the config's limits. A rule stays valid until the next is added. */
C3Glob *c3_config_compile (C3Config *self, C3GlobMaker make, const char *text, GError **error);
C3Rule *c3_config_add_rule (C3Config *self, C3Kind kind, const char *text, GError **error);

/* Makes the absolute @name, which an extended file goes by, read-only. */
void c3_config_guard_name (C3Config *self, const char *name);

typedef struct
{
  C3Config *config;
  const C3JsonDoc *doc;
  GError **error;
} C3ConfigReader;

/* Reports a problem at @where, with the file and the line. Returns FALSE. */
gboolean c3_config_fail (const C3ConfigReader *reader, C3JsonPath where, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Fails at the first key of the object at @where that is not among @known. */
gboolean c3_config_check_keys (const C3ConfigReader *reader, C3JsonPath where, JsonNode *object,
                               const char *const *known);

gboolean c3_config_read (const C3ConfigReader *reader);
gboolean c3_config_read_extends (const C3ConfigReader *reader);
gboolean c3_config_read_switches (const C3ConfigReader *reader);
gboolean c3_config_read_settings (const C3ConfigReader *reader);
gboolean c3_config_read_bindings (const C3ConfigReader *reader);
gboolean c3_config_read_lists (const C3ConfigReader *reader);

/* Every key that c3 reads at the top, and the settings that it reads in one @section. */
GStrv c3_config_list_sections (void);
GStrv c3_config_list_settings (const char *section, C3Scope scope);

gint64 c3_setting_default (C3Setting setting);

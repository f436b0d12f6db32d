/* What the formats share while they build a document: the choice of what stays, and the stand-ins. */
#pragma once

#include "secrets/document.h"

typedef struct
{
  C3Document *document;
  GString *copy; /* The document's. */
  const char *file;
  gboolean is_of_tool;   /* Any format but dotenv. */
  GHashTable *template;  /* Its values by key. */
  GHashTable *uses;      /* How many stand-ins each key has had. */
  GHashTable *variables; /* What earlier dotenv files have set, or NULL. */
  gsize spent;
} C3Masker;

/* Each field holds its whole path, and references can double a value on every line. So both count against
 * a limit. After FALSE the format may stop, as the document will be refused. */
gboolean c3_masker_spend (C3Masker *self, gsize size);

/* Records a secret, and returns a stand-in that nothing else in the file has. An empty text and a
 * stand-in stay as they are. */
char *c3_masker_hide (C3Masker *self, const char *key, const char *value);
/* Records another spelling or a part of a hidden value, which has no place in the copy. */
void c3_masker_hide_too (C3Masker *self, const char *key, const char *value);
/* Records the password in @value, if that is "user:password" in base64. */
void c3_masker_hide_basic (C3Masker *self, const char *key, const char *value);
/* A stand-in that the caller makes a part of a longer text, which it then records. */
char *c3_masker_new_stand_in (C3Masker *self, const char *key);
/* Records that the copy has @shown for @value, if they differ. */
void c3_masker_record (C3Masker *self, const char *key, const char *value, const char *shown);

/* What the copy shows for @value. @setting is the part of @key that says what the value is. */
char *c3_masker_show (C3Masker *self, const char *key, const char *setting, const char *value);
/* Shows nothing of @value but that it is a URL, if it is one. */
char *c3_masker_show_nothing (C3Masker *self, const char *key, const char *value);
/* What the copy shows for the name of a section or key below @parent, which may be a token too. */
char *c3_masker_show_name (C3Masker *self, const char *parent, const char *name);

/* @path ends in NULL, and has the names as the copy shows them. */
void c3_masker_add_field (C3Masker *self, const char *const *path, const char *value, const char *shown,
                          guint line);
void c3_masker_leave_out (C3Masker *self, guint line);

/* What programs do with their arguments. The rows are compiled from data/programs/, whose README.md explains
 * each role and flag. They hold no pointer, so the loader has nothing to relocate. */
#pragma once

#include <glib.h>

typedef enum
{
  C3_ROLE_NONE,
  C3_ROLE_TEXT,
  C3_ROLE_MAYBE,
  C3_ROLE_MAYBE_WRITE,
  C3_ROLE_READ,
  C3_ROLE_INPUT,
  C3_ROLE_TREE,
  C3_ROLE_WRITE,
  C3_ROLE_CHANGE,
  C3_ROLE_DELETE,
  C3_ROLE_FOLDER,
  C3_ROLE_FILL,
  C3_ROLE_DATA,
  C3_ROLE_URL,
  C3_ROLE_ENV_FILE,
  C3_ROLE_NAMES_FROM,
  C3_ROLE_CHDIR,
  C3_ROLE_COMMAND,
  C3_ROLE_SHELL,
  C3_ROLE_SHELL_WORDS,
  C3_ROLE_GIT_SETTING,
  /* The rest mean something only to a handler. */
  C3_ROLE_SCRIPT,
  C3_ROLE_CODE,
  C3_ROLE_PATH,
  C3_ROLE_TARGET,
  C3_ROLE_INTO,
  C3_ROLE_MOUNT,
  C3_ROLE_INCLUDE,
  C3_ROLE_EXCLUDE,
  C3_ROLE_EXCLUDE_FOLDER,
  C3_ROLE_EXCLUDE_FROM,
  C3_ROLE_GLOB,
  C3_ROLE_IGLOB,
  C3_ROLE_TYPE,
  C3_ROLE_TYPE_NOT,
  C3_ROLE_DEPTH,
} C3Role;

typedef enum
{
  C3_FLAG_RAW = 1 << 0,
  C3_FLAG_STOPS = 1 << 1,
  C3_FLAG_WORDS = 1 << 2,
  C3_FLAG_ABBREVIATES = 1 << 3,
  C3_FLAG_BUNDLES = 1 << 4,
  C3_FLAG_SUBCOMMANDS = 1 << 5,
  C3_FLAG_LOOSE = 1 << 6,
  C3_FLAG_HAS_SCRIPT = 1 << 7,
  C3_FLAG_INERT = 1 << 8,
  C3_FLAG_IN_PLACE = 1 << 9,
  C3_FLAG_RECURSIVE = 1 << 10,
  C3_FLAG_FOLLOWS_LINKS = 1 << 11,
  C3_FLAG_KEEPS_LINKS = 1 << 12,
  C3_FLAG_SKIPS_HIDDEN = 1 << 13,
  C3_FLAG_GIT_IGNORES = 1 << 14,
  C3_FLAG_OWN_IGNORES = 1 << 15,
  C3_FLAG_LISTS = 1 << 16,
  C3_FLAG_MOVES = 1 << 17,
  C3_FLAG_SYMBOLIC = 1 << 18,
  C3_FLAG_HARD_LINKS = 1 << 19,
  C3_FLAG_NO_CLOBBER = 1 << 20,
  C3_FLAG_HOSTS = 1 << 21,
  C3_FLAG_REMOTE = 1 << 22,
  C3_FLAG_PRINTS_ENVIRONMENT = 1 << 23,
  C3_FLAG_SWEEPS = 1 << 24,
  C3_FLAG_TRASHES = 1 << 25,
} C3Flag;

/* How a program reads its patterns, or its code. */
typedef enum
{
  C3_DIALECT_NAMES,
  C3_DIALECT_GREP,
  C3_DIALECT_RIPGREP,
  C3_DIALECT_AG,
  C3_DIALECT_GIT,
  C3_DIALECT_TAR,
  C3_DIALECT_ZIP,
  C3_DIALECT_RSYNC,
  C3_DIALECT_PYTHON,
  C3_DIALECT_JAVASCRIPT,
  C3_DIALECT_PERL,
  C3_DIALECT_RUBY,
  C3_DIALECT_PHP,
  C3_DIALECT_AWK,
} C3Dialect;

#define C3_TABLE_NAME_SIZE 32
#define C3_TABLE_TEXT_SIZE 112
#define C3_MAX_SLOTS 3

typedef struct
{
  char name[C3_TABLE_NAME_SIZE];
  guint8 spelling;  /* How many rows back its first spelling stands. */
  guint8 values[2]; /* C3Role */
  guint8 is_joined; /* Its value is optional, and so never a word of its own. */
  guint32 sets;     /* C3Flag */
  guint32 clears;
} C3Option;

typedef struct
{
  char name[C3_TABLE_NAME_SIZE]; /* A subcommand's is "git/add". */
  guint32 flags;
  guint16 first_option;
  guint16 n_options;
  guint8 slots[C3_MAX_SLOTS]; /* C3Role of each leading operand. */
  guint8 rest;                /* Of those that follow. */
  guint8 last;                /* Of the last of several, where it differs. */
  guint8 dialect;
  guint8 follower; /* Indexes of the functions below, or 0. */
  guint8 printer;
} C3Program;

/* A command that prints a stored credential. */
typedef struct
{
  char program[C3_TABLE_NAME_SIZE];
  char words[C3_TABLE_TEXT_SIZE];
  char file[C3_TABLE_TEXT_SIZE];
  guint8 needs_file; /* It counts only where the file exists. */
} C3Disclosure;

typedef struct C3ProgramCall C3ProgramCall;

extern const C3Option c3_options[];
extern const C3Program c3_programs[]; /* Sorted by name. */
extern const gsize c3_n_programs;
extern const C3Disclosure c3_disclosures[];
extern const gsize c3_n_disclosures;
extern void (*const c3_followers[]) (C3ProgramCall *call);
extern void (*const c3_printers[]) (const C3ProgramCall *call, GString *out);

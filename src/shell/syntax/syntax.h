/* The parse tree of POSIX shell and of the bash that agents write. Nothing here touches the disk. */
#pragma once

#include "shell/syntax/arena.h"

#define C3_MAX_NESTING 64
/* Stands in a value for text that cannot be known, so that the known rest can still be judged. A real name
 * may hold this byte too: see c3_shell_note_text(). */
#define C3_UNKNOWN "\x01"

typedef struct C3Node C3Node;
typedef struct C3Word C3Word;

/* ${PREFIX NAME[INDEX] OPERATOR OPERAND/REPLACEMENT} */
typedef struct
{
  char prefix; /* '#', '!' or 0. */
  const char *name;
  const C3Word *index;
  char sign[3]; /* The operator. */
  const C3Word *operand;
  const C3Word *replacement;
} C3Parameter;

typedef enum
{
  C3_PART_TEXT,
  C3_PART_PARAMETER,
  C3_PART_COMMAND,    /* $(...) or `...` */
  C3_PART_PROCESS,    /* <(...) or >(...) */
  C3_PART_ARITHMETIC, /* One word, for the substitutions in it. */
  C3_PART_ARRAY,      /* The words of NAME=(...). */
} C3PartKind;

typedef struct C3Part
{
  struct C3Part *next;
  C3PartKind kind;
  gboolean is_quoted;
  gboolean is_written; /* It is >(...), not <(...). */
  union
  {
    const char *text;
    const C3Parameter *parameter;
    const C3Node *body;
    const C3Word *words;
  };
} C3Part;

struct C3Word
{
  C3Word *next;
  C3Part *parts;
  const char *source; /* The text that was parsed, and the word's end in it. */
  gsize end;
};

typedef enum
{
  C3_REDIRECT_READ,
  C3_REDIRECT_WRITE,
  C3_REDIRECT_APPEND,
  C3_REDIRECT_READ_WRITE,
  C3_REDIRECT_DUPLICATE, /* >& and <& */
  C3_REDIRECT_DOCUMENT,  /* Its word is the body. */
  C3_REDIRECT_STRING,
} C3RedirectKind;

typedef struct C3Redirect
{
  struct C3Redirect *next;
  C3RedirectKind kind;
  int fd;
  const C3Word *word;
} C3Redirect;

typedef enum
{
  C3_NODE_SIMPLE,     /* Assignments and words. */
  C3_NODE_SEQUENCE,   /* Children; also { ...; }. */
  C3_NODE_CHAIN,      /* Children joined by && and ||. */
  C3_NODE_PIPELINE,   /* Children. */
  C3_NODE_NOT,        /* One child. */
  C3_NODE_SUBSHELL,   /* One child; also a job in the background. */
  C3_NODE_IF,         /* A condition and a body in turns, then perhaps the else. */
  C3_NODE_WHILE,      /* The condition and the body. An until loop has a negated condition. */
  C3_NODE_FOR,        /* A name, words and the body. */
  C3_NODE_CASE,       /* One word, and children with the patterns as their words. */
  C3_NODE_FUNCTION,   /* A name and the body. */
  C3_NODE_TEST,       /* The words of [[ ... ]]. */
  C3_NODE_ARITHMETIC, /* One word. */
} C3NodeKind;

struct C3Node
{
  C3Node *next;
  C3NodeKind kind;
  gboolean after_or;      /* In a chain, it follows || and not &&. */
  gboolean falls_through; /* In a case, it ends with ;& or ;;&. */
  const char *name;
  C3Word *assignments;
  C3Word *words;
  C3Redirect *redirects;
  C3Node *children;
};

typedef struct
{
  const C3Node *tree;  /* With a problem, the commands before it, which a shell may well run. */
  const char *problem; /* Why the text is not understood, or NULL. */
  gsize problem_offset;
  gboolean is_too_deep;
  gboolean spells_unknown; /* An escape in it stands for the byte of C3_UNKNOWN. */
} C3Parse;

/* The tree refers to @text. @depth is the nesting that is already used up. */
C3Parse c3_parse (C3Arena *arena, const char *text, guint depth);

/* The length of the variable name that @text starts with. */
gsize c3_name_length (const char *text);
/* The word's text if it is one unquoted run, else NULL. */
const char *c3_word_get_plain (const C3Word *word);
/* Whether it starts with NAME=, NAME+= or NAME[...]=. */
gboolean c3_word_is_assignment (const C3Word *word);
/* Appends what the backslash escape after @at stands for in $'...' and printf. Returns what follows it. */
const char *c3_append_escape (GString *out, const char *at);

/* What the file functions of the scripting languages do. */
#include "shell/programs/code.h"

#include "shell/filter.h"
#include "shell/programs/handlers.h"

#include <fnmatch.h>
#include <string.h>

#define OWNER_ARCHIVE "(archive)"
#define MAX_ALTERNATIVES 4096
/* A longer text is neither a path nor a command, and building it piece by piece would take quadratic time. */
#define MAX_JOINED_LENGTH (8 * C3_KIB)

typedef enum
{
  DOES_NOTHING,
  DOES_OPEN,
  DOES_READ,
  DOES_READ_IF_FILE,
  DOES_READ_TREE,
  DOES_WRITE,
  DOES_MAKE_FOLDER,
  DOES_DELETE,
  DOES_COPY,
  DOES_MOVE,
  DOES_LINK,
  DOES_RUN,
  DOES_ENTER,
  DOES_LOAD_ENV,
  DOES_IMPORT,
  DOES_JOIN,
  DOES_RENAME_PATH,
  DOES_PASS_ON,
  DOES_SPELL,
  DOES_REARRANGE,
  DOES_FORMAT,
  DOES_GET_HOME,
  DOES_GET_FOLDER,
  DOES_GET_VARIABLE,
  DOES_GLOB,
  DOES_LIST,
  DOES_WALK,
} Effect;

/* A name with an owner counts only after that owner, and one with a leading dot only as a path's method. */
static const struct
{
  Effect effect;
  const char *names;
} functions[] = {
  { DOES_OPEN, "open openSync fopen sysopen File.new .open ZipFile FileIO" },
  { DOES_READ, ".read_text .read_bytes .read .readlines .text .json readFile readFileSync createReadStream "
               "readTextFile readTextFileSync File.read File.readlines File.foreach File.binread IO.read "
               "IO.readlines IO.foreach IO.binread file_get_contents readfile parse_ini_file read_file slurp "
               ".slurp getline getlines fileinput.input dotenv_values" },
  { DOES_WRITE,
    ".write_text .write_bytes .write .touch .chmod .spew writeFile writeFileSync appendFile "
    "appendFileSync createWriteStream writeTextFile writeTextFileSync truncateSync chmod chmodSync "
    "chown chownSync utime truncate File.write File.binwrite IO.write FileUtils.touch Bun.write "
    "file_put_contents write_file writefile to_csv to_json set_key unset_key outputFile "
    "outputFileSync writeJson writeJsonSync" },
  { DOES_READ_TREE, OWNER_ARCHIVE ".add " OWNER_ARCHIVE ".write make_archive" },
  { DOES_RENAME_PATH, ".with_name .with_suffix" },
  { DOES_MAKE_FOLDER, ".mkdir mkdir mkdirSync makedirs mkdir_p" },
  { DOES_DELETE,
    ".unlink .rmdir .delete .rmtree unlink unlinkSync rm rmSync rmdir rmdirSync rmtree remove_tree rm_rf "
    "rm_r rm_f os.remove Deno.remove removeSync File.delete" },
  { DOES_COPY, "shutil.copy copy2 copyfile copytree copyFile copyFileSync cp cpSync cp_r copySync "
               "FileUtils.copy Copy.copy" },
  { DOES_MOVE, ".rename .replace rename renameSync os.replace shutil.move mv moveSync FileUtils.move" },
  { DOES_LINK, "symlink symlinkSync ln_s" },
  { DOES_RUN,
    "system popen Popen check_output check_call getoutput getstatusoutput subprocess.run subprocess.call "
    "sp.run exec execSync execFile execFileSync spawn spawnSync shell_exec passthru capture2 capture3 "
    "execvp" },
  { DOES_ENTER, "chdir" },
  { DOES_LOAD_ENV, "load_dotenv dotenv.config Dotenv.load loadEnvFile" },
  { DOES_IMPORT, "require import __import__ import_module" },
  { DOES_JOIN, "Path PurePath PosixPath Pathname Pathname.new path Bun.file path.join path.resolve File.join "
               "catfile .joinpath .join" },
  { DOES_PASS_ON, "URL expanduser expandvars expand_path abspath realpath normpath normalize sorted list "
                  "tuple set reversed .expanduser .resolve .absolute" },
  { DOES_SPELL, "str String fspath .as_posix .to_s" },
  { DOES_REARRANGE, "items entries values keys enumerate zip next split" },
  { DOES_FORMAT, "format" },
  { DOES_GET_HOME, "homedir Path.home Dir.home" },
  { DOES_GET_FOLDER, "getcwd process.cwd Path.cwd Dir.pwd" },
  { DOES_GET_VARIABLE, "getenv environ.get ENV.fetch env.get" },
  { DOES_GLOB, "glob iglob globSync .glob .rglob" },
  { DOES_LIST, "listdir readdirSync Dir.children .iterdir" },
  { DOES_WALK, "os.walk" },
};

static Effect
find_named (const char *owner, const char *name)
{
  g_autofree char *full = owner != NULL ? g_strconcat (owner, ".", name, NULL) : g_strdup (name);
  for (gsize i = 0; i < G_N_ELEMENTS (functions); i++)
    if (c3_is_one_of (full, functions[i].names))
      return functions[i].effect;
  return DOES_NOTHING;
}

static Effect
find_effect (const char *owner, const char *name)
{
  const Effect owned = owner != NULL ? find_named (owner, name) : DOES_NOTHING;
  return owned != DOES_NOTHING ? owned : find_named (NULL, name);
}

gboolean
c3_code_knows_function (const char *owner, const char *name)
{
  return find_effect (owner, name) != DOES_NOTHING;
}

static C3Fields
texts_of (C3Shell *shell, C3Value value)
{
  return value.texts.n > 0 ? value.texts : c3_fields_single (shell, C3_UNKNOWN);
}

C3Value
c3_code_join (C3Shell *shell, C3Value a, const char *separator, C3Value b)
{
  C3Value joined = { .is_path = a.is_path, .is_listed = a.is_listed || b.is_listed };
  if (a.texts.n + b.texts.n == 0)
    return joined;
  const C3Fields heads = texts_of (shell, a);
  const C3Fields tails = texts_of (shell, b);
  for (guint i = 0; i < heads.n; i++)
    for (guint j = 0; j < tails.n && joined.texts.n < MAX_ALTERNATIVES && c3_shell_step (shell); j++)
      {
        const char *head = heads.items[i].text;
        const char *text =
            c3_arena_concat (shell->arena, head, *head != '\0' ? separator : "", tails.items[j].text);
        c3_fields_add (shell, &joined.texts,
                       *head == '\0' || strlen (text) <= MAX_JOINED_LENGTH ? text : C3_UNKNOWN, NULL);
      }
  return joined;
}

C3Value
c3_code_join_paths (const C3Call *call, C3Value a, C3Value b)
{
  /* In Python an absolute path starts afresh. */
  const char *tail =
      b.texts.n == 1 && call->program->dialect == C3_DIALECT_PYTHON ? b.texts.items[0].text : "";
  if (*tail == '/' || g_str_has_prefix (tail, "~/"))
    return (C3Value){ b.texts, .is_path = a.is_path };
  return c3_code_join (call->shell, a, "/", b);
}

static void
run_program (const C3Invocation *self, const char *program, const char *option, const char *first,
             const char *second)
{
  C3Fields argv = { 0 };
  for (const char *const *word = (const char *const[]){ program, option, "--", first, second, NULL };
       *word != NULL; word++)
    c3_fields_add (self->call->shell, &argv, *word, NULL);
  c3_call_run (self->call, argv);
}

static void
open_file (const C3Invocation *self, const char *path, const char *mode)
{
  const C3ShellPlace *place = &self->call->place;
  const gsize length = strspn (mode, "rwaxbt+");
  const gboolean writes = (mode[length] == '\0' || mode[length] == ':') && strcspn (mode, "wax+") < length;
  c3_place_touch (place, path, writes ? C3_OP_WRITE : C3_OP_READ);
}

/* open(HANDLE, MODE, PATH), or the mode and the path in one string. */
static void
open_as_perl (const C3Invocation *self)
{
  C3Shell *shell = self->call->shell;
  const C3Fields modes = self->arguments[1].texts;
  const C3Fields paths = self->n_arguments > 2 ? self->arguments[2].texts : modes;
  for (guint i = 0; i < paths.n && modes.n > 0; i++)
    {
      const char *mode = self->n_arguments > 2 ? modes.items[0].text : paths.items[i].text;
      const char *path = paths.items[i].text + strspn (paths.items[i].text, "+<>| ");
      if (strchr (mode, '|') != NULL)
        c3_call_run_script (self->call,
                            c3_arena_copy (shell->arena, path, strlen (path) - g_str_has_suffix (path, "|")));
      else
        open_file (self, path, *mode == '>' || *mode == '+' ? "w" : "r");
    }
}

static void
run_command (const C3Invocation *self)
{
  C3Shell *shell = self->call->shell;
  const C3Value *first = &self->arguments[0];
  C3Fields argv = { 0 };
  const gboolean has_words =
      self->n_arguments > 1
      && (self->arguments[1].is_list || self->call->program->dialect >= C3_DIALECT_PERL);
  for (guint i = 0; i < (has_words ? self->n_arguments : (guint) first->is_list); i++)
    c3_fields_add_all (shell, &argv, texts_of (shell, self->arguments[i]));
  const C3ShellPlace outer = self->call->place;
  const C3Value options =
      self->keywords.members != NULL ? self->keywords : self->arguments[MAX (self->n_arguments, 1) - 1];
  for (const C3Member *option = options.members; option != NULL; option = option->next)
    if (c3_is_one_of (option->key, "cwd chdir"))
      self->call->place = c3_place_enter (&outer, texts_of (shell, option->value).items[0].text);
  shell->n_guesses++;
  if (argv.n > 0)
    c3_call_run (self->call, argv);
  for (guint i = 0; argv.n == 0 && i < first->texts.n; i++)
    c3_call_run_script (self->call, first->texts.items[i].text);
  shell->n_guesses--;
  self->call->place = outer;
}

static void
touch_file (const C3Invocation *self, Effect effect, const char *path, const char *second)
{
  const C3ShellPlace *place = &self->call->place;
  switch (effect)
    {
    case DOES_OPEN:
      open_file (self, path, second);
      break;
    case DOES_READ:
    case DOES_WRITE:
      c3_place_touch (place, path, effect == DOES_READ ? C3_OP_READ : C3_OP_WRITE);
      break;
    case DOES_LOAD_ENV:
      if (c3_call_prints_environment (self->call))
        c3_place_touch (place, c3_is_known (path) ? path : ".env", C3_OP_READ);
      break;
    case DOES_IMPORT:
      if (c3_is_one_of (path, "keyring secretstorage keytar @napi-rs/keyring"))
        c3_follow_keyring (self->call);
      else if (strcmp (path, "dotenv/config") == 0)
        touch_file (self, DOES_LOAD_ENV, ".env", "");
      else if (strchr (path, '/') != NULL)
        c3_place_read_if_file (place, path);
      break;
    case DOES_READ_IF_FILE:
      c3_place_read_if_file (place, path);
      break;
    case DOES_MAKE_FOLDER:
      c3_place_make_folder (place, path);
      break;
    case DOES_DELETE:
    case DOES_READ_TREE:
      c3_place_touch_tree (place, path, effect == DOES_DELETE ? C3_OP_DELETE : C3_OP_READ, NULL);
      break;
    case DOES_COPY:
      run_program (self, "cp", "-rL", path, second);
      break;
    case DOES_MOVE:
      run_program (self, "mv", "-f", path, second);
      break;
    case DOES_LINK:
      run_program (self, "ln", "-s", path, second);
      break;
    case DOES_ENTER:
      self->call->place = c3_place_enter (place, path);
      break;
    default:
      break;
    }
}

static C3Value
list_matches (const C3Invocation *self, Effect effect)
{
  const C3ShellPlace *place = &self->call->place;
  const gboolean is_method = self->receiver.is_path;
  const C3Value all = { c3_fields_single (place->shell, "*") };
  C3Value patterns = self->arguments[0];
  if (is_method)
    patterns = c3_code_join (place->shell, self->receiver, *self->name == 'r' ? "/**/" : "/",
                             effect == DOES_LIST ? all : self->arguments[1]);
  else if (self->n_arguments == 0)
    patterns.texts = c3_fields_single (place->shell, ".");

  C3Value found = { .is_list = TRUE, .is_listed = TRUE, .is_path = is_method };
  for (guint i = 0; i < patterns.texts.n && c3_shell_step (place->shell); i++)
    c3_fields_add_all (
        place->shell, &found.texts,
        effect == DOES_LIST && !is_method
            ? c3_place_list (place, patterns.texts.items[i].text)
            : c3_expand_wildcards (place, patterns.texts.items[i].text, is_method ? 0 : FNM_PERIOD));
  return found;
}

static C3Value
list_tree (const C3Invocation *self, const char *top)
{
  const C3ShellPlace place = c3_place_enter (&self->call->place, top);
  C3Filter *filter = c3_filter_new_bare (&place, C3_DIALECT_NAMES, 0);
  return (C3Value){ c3_filter_list (filter, "", FALSE), .is_list = TRUE, .is_listed = TRUE, .folder = top };
}

C3Value
c3_code_format (C3Shell *shell, C3Value format, const char *mark, C3Value values)
{
  if (format.texts.n != 1)
    return (C3Value){ 0 };
  g_auto (GStrv) parts = g_strsplit (format.texts.items[0].text, mark, C3_MAX_CODE_ARGUMENTS);
  C3Value text = { c3_fields_single (shell, "") };
  for (guint i = 0; parts[i] != NULL; i++)
    {
      C3Value value = { c3_fields_from (values.texts, values.is_list ? i : 0) };
      value.texts.n = values.is_list ? MIN (value.texts.n, 1) : value.texts.n;
      text = c3_code_join (shell, text, "", (C3Value){ c3_fields_single (shell, parts[i]) });
      text = parts[i + 1] != NULL ? c3_code_join (shell, text, "", value) : text;
    }
  return text;
}

static C3Value
fill_format (const C3Invocation *self)
{
  C3Shell *shell = self->call->shell;
  C3Value values = { .is_list = TRUE };
  for (guint i = 0; i < self->n_arguments; i++)
    c3_fields_add (shell, &values.texts, texts_of (shell, self->arguments[i]).items[0].text, NULL);
  return c3_code_format (shell, self->receiver, "{}", self->n_arguments == 1 ? self->arguments[0] : values);
}

/* "/".join(LIST), and LIST.join("/"). */
static C3Value
join_list (C3Shell *shell, C3Value a, C3Value b)
{
  const C3Value list = a.is_list ? a : b;
  const C3Value separator = a.is_list ? b : a;
  if (!list.is_list || list.is_listed || separator.texts.n != 1)
    return (C3Value){ 0 };
  return (
      C3Value){ c3_fields_single (shell, c3_fields_join (shell, list.texts, separator.texts.items[0].text)) };
}

/* with_name() and with_suffix() */
static C3Value
replace_ending (const C3Invocation *self)
{
  C3Shell *shell = self->call->shell;
  C3Value stems = { .is_path = TRUE };
  for (guint i = 0; i < self->receiver.texts.n; i++)
    {
      const char *path = self->receiver.texts.items[i].text;
      const char *name = c3_last_name (path);
      const char *dot = strrchr (name, '.');
      const char *end = g_str_has_suffix (self->name, "name") ? name
                        : dot != NULL && dot > name           ? dot
                                                              : name + strlen (name);
      c3_fields_add (shell, &stems.texts, c3_arena_copy (shell->arena, path, end - path), NULL);
    }
  return c3_code_join (shell, stems, "", self->arguments[1]);
}

static C3Value
work_out (const C3Invocation *self, Effect effect)
{
  C3Shell *shell = self->call->shell;
  const C3World *world = self->call->worlds->items;
  C3Value value = self->arguments[0];
  const char *first = value.texts.n > 0 ? value.texts.items[0].text : "";
  switch (effect)
    {
    case DOES_JOIN:
      value.texts = self->n_arguments > 0 ? value.texts : c3_fields_single (shell, ".");
      for (guint i = 1; i < self->n_arguments; i++)
        value = c3_code_join_paths (self->call, value, self->arguments[i]);
      value.is_path = self->receiver.is_path || !c3_is_one_of (self->name, "join resolve catfile");
      return value;
    case DOES_PASS_ON:
      return *self->name == 'U' && g_str_has_prefix (first, "file:")
                 ? (C3Value){ c3_fields_single (shell, first + 5) }
                 : value;
    case DOES_SPELL:
      value.is_path = FALSE;
      return value;
    case DOES_REARRANGE:
      return c3_code_rearrange (self);
    case DOES_OPEN:
      return (C3Value){ .owner = g_strcmp0 (self->receiver.owner, "tarfile") == 0 || *self->name == 'Z'
                                     ? OWNER_ARCHIVE
                                     : NULL };
    case DOES_RENAME_PATH:
      return replace_ending (self);
    case DOES_WALK:
      return *first != '\0' ? list_tree (self, first) : (C3Value){ 0 };
    case DOES_FORMAT:
      return fill_format (self);
    case DOES_GET_HOME:
    case DOES_GET_FOLDER:
      return (C3Value){ c3_fields_single (shell, effect == DOES_GET_HOME ? c3_variable_get (world, "HOME")
                                                                         : self->call->place.folder),
                        .is_path = g_strcmp0 (self->receiver.owner, "Path") == 0 };
    case DOES_GET_VARIABLE:
      return c3_is_known (c3_variable_get (world, first))
                 ? (C3Value){ c3_fields_single (shell, c3_variable_get (world, first)) }
                 : self->arguments[1];
    case DOES_GLOB:
    case DOES_LIST:
      return list_matches (self, effect);
    case DOES_IMPORT:
      return (C3Value){ .owner = g_str_has_prefix (first, "node:") ? first + 5 : first };
    default:
      return (C3Value){ 0 };
    }
}

C3Value
c3_code_invoke (const C3Invocation *invocation)
{
  C3Invocation self = *invocation;
  C3Shell *shell = self.call->shell;
  Effect effect =
      self.receiver.is_path ? find_named ("", self.name) : find_effect (self.receiver.owner, self.name);
  if (effect == DOES_NOTHING && strcmp (self.name, "join") == 0)
    return join_list (shell, self.receiver, self.arguments[0]);
  if (effect == DOES_RUN && g_strcmp0 (self.receiver.owner, C3_OWNER_REGEX) == 0)
    return (C3Value){ 0 };
  if (effect == DOES_NOTHING
      && (g_str_has_prefix (self.name, "read") || g_str_has_prefix (self.name, "load")))
    effect = DOES_READ_IF_FILE;
  if (effect == DOES_NOTHING || !c3_shell_step (shell))
    return (C3Value){ 0 };
  if (self.receiver.is_path)
    {
      memmove (self.arguments + 1, self.arguments, (C3_MAX_CODE_ARGUMENTS - 1) * sizeof (C3Value));
      self.arguments[0] = self.receiver;
      self.n_arguments = MIN (self.n_arguments + 1, C3_MAX_CODE_ARGUMENTS);
    }

  /* Perl and Ruby put the mode first. */
  const gboolean is_perl = self.call->program->dialect == C3_DIALECT_PERL;
  const gboolean has_mode_first = strcmp (self.name, "chmod") == 0 && !self.receiver.is_path
                                  && (is_perl || self.call->program->dialect == C3_DIALECT_RUBY);
  const guint first = strcmp (self.name, "make_archive") == 0 ? 2 : has_mode_first;
  const C3Fields paths = texts_of (shell, self.arguments[first]);
  if (effect == DOES_OPEN && is_perl && !self.receiver.is_path)
    open_as_perl (&self);
  else if (effect == DOES_RUN)
    run_command (&self);
  else
    for (guint i = 0; i < paths.n && effect < DOES_JOIN && c3_shell_step (shell); i++)
      touch_file (&self, effect, paths.items[i].text, texts_of (shell, self.arguments[1]).items[0].text);
  return work_out (&self, effect);
}

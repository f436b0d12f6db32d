/* Finds what a name stands for that the code has not defined. */
#include "shell/inline/library.h"

#include <fnmatch.h>

#define MAX_NAME_LENGTH 64
#define MAX_SPLIT_ARGUMENTS 16
#define LIMIT_OF_CALLS                                                                                       \
  "the arguments of a call in its code can be combined in more ways than the limit of 256"

/* "a.b" is b of the module a, "/b" a method of a path, ".b" one of any text, list or table, and ":b" a
 * function of no module. A plain name is any of those but a method. */
static const struct
{
  const char *names;
  C3Primitive *run;
  const char *detail;
} library[] = {
  { ":+ :. :| itertools.chain :chain .concat .union", c3_code_add },
  { ":== .equals", c3_code_compare, "=" },
  { ".startswith .startsWith .start_with? :str_starts_with", c3_code_compare, "^" },
  { ".endswith .endsWith .end_with? :str_ends_with", c3_code_compare, "$" },
  { ":< :> :<= :>=", c3_code_order },
  { ":!", c3_code_negate },
  { ":(has) .includes .has .include? :str_contains", c3_code_has },
  { ":=~ .match? .match .test .exec .search .fullmatch re.search re.match re.fullmatch :preg_match",
    c3_code_match, "regex" },
  { "/match fnmatch fnmatchcase fnmatch?", c3_code_match, "glob" },
  { ":% .format sprintf", c3_code_format },
  { ".join :join :implode", c3_code_join },
  { ".split .splitlines .lines shlex.split", c3_code_split },
  { ".slice", c3_code_slice },
  { ".replace .replaceAll .sub .gsub .removesuffix .removeprefix", c3_code_replace },
  { ":str :String :Boolean :bool .decode .encode fspath fileURLToPath .toString .to_s /as_posix /path",
    c3_code_convert, "text" },
  { ".strip .trim .chomp", c3_code_convert, "strip" },
  { ".lower .toLowerCase .downcase :lc", c3_code_convert, "lower" },
  { "re.compile RegExp Regexp.new", c3_code_convert, "regex" },
  { ":chr fromCharCode", c3_code_make_character },
  { "b64decode atob decode64 base64_decode decode_base64 Buffer.from", c3_code_decode },
  { "getenv environ.get ENV.fetch env.get", c3_code_get_variable },

  { ".append .push .insert .unshift .add .set .setdefault :push :<<", c3_code_append, "one" },
  { ".extend .update", c3_code_append, "all" },
  { ".remove .discard .delete", c3_code_remove },
  { ".pop :pop", c3_code_take, "last" },
  { ".shift .popleft :shift", c3_code_take, "first" },
  { ":next :min .first", c3_code_get, "0" },
  { ":dict Map OrderedDict Object.fromEntries", c3_code_make_table },
  { "add_argument parse_args", c3_code_parse_options },
  { ":getattr promisify", c3_code_get_attribute },
  { ".last :max", c3_code_get, "-1" },
  { ".get .fetch .at", c3_code_get },
  { ":sorted :list :tuple :set :frozenset :reversed :iter :deque :sort :keys :readdir Set Array.from "
    "Object.keys Object.freeze Promise.all ignore_patterns .keys .sort .sort_by .reverse .uniq .to_a .copy "
    ".freeze",
    c3_code_pass_on },
  { ".items .entries Object.entries :(pairs)", c3_code_pair, "items" },
  { ".values Object.values", c3_code_pair, "values" },
  { ":enumerate", c3_code_pair, "enumerate" },
  { ":zip .zip", c3_code_pair, "zip" },
  { ":map :array_map .map .forEach .each .each_with_index .each_pair .collect", c3_code_map, "map" },
  { ".flatMap .flat_map", c3_code_map, "flat" },
  { ":filter :grep :array_filter .filter .grep .select .find_all", c3_code_map, "keep" },
  { ".reject", c3_code_map, "reject" },
  { ".find .detect", c3_code_map, "find" },
  { ":any .some .any?", c3_code_map, "any" },
  { ":all .every .all?", c3_code_map, "every" },

  { ":/ Path PurePath PosixPath Pathname Pathname.new :path Bun.file /joinpath /join", c3_code_join_paths,
    "object" },
  { "path.join posix.join File.join catfile", c3_code_join_paths, "text" },
  { "path.resolve abspath realpath normpath normalize expanduser expandvars expand_path URL pathToFileURL "
    "/resolve /absolute /expanduser /expand_path /realpath",
    c3_code_make_absolute },
  { "relpath /relative_to", c3_code_make_relative },
  { "basename /name /basename", c3_code_take_part, "name" },
  { "dirname /parent /dirname /parentPath", c3_code_take_part, "folder" },
  { "extname /suffix /extname", c3_code_take_part, "ending" },
  { "/stem", c3_code_take_part, "stem" },
  { "splitext", c3_code_take_part, "both" },
  { "/parents", c3_code_list_parents },
  { "/parts", c3_code_take_part, "parts" },
  { "/with_name /with_suffix", c3_code_change_ending },
  { "homedir Path.home Dir.home", c3_code_get_place, "HOME" },
  { "find_dotenv", c3_code_get_place, ".env" },
  { "getcwd cwd Dir.pwd", c3_code_get_place, "PWD" },
  { "exists existsSync exist? file_exists -e /exists /exist?", c3_code_test_file, "e" },
  { "isfile is_file file? -f /is_file /isFile /file?", c3_code_test_file, "f" },
  { "isdir is_dir directory? -d /is_dir /isDirectory /directory?", c3_code_test_file, "d" },
  { "islink symlink? -l /is_symlink /isSymbolicLink", c3_code_test_file, "l" },
  { "stat lstat statSync lstatSync /stat /lstat", c3_code_test_file, "stat" },
  { "getsize filesize File.size /size /st_size", c3_code_get_size },
  { ":find :finddepth", c3_code_find },
  { "glob iglob globSync glob.sync /glob /rglob Find.find", c3_code_glob },
  { "listdir readdirSync readdir opendir :scandir Dir.children Dir.entries Dir.each_child",
    c3_code_list_folder, "names" },
  { "os.scandir /iterdir /children", c3_code_list_folder, "paths" },
  { "os.walk /walk", c3_code_walk },

  /* A letter for each argument, and a star to repeat the last: see touch() in library-files.c. */
  { ":len :length :print :range getmtime watchFile write writeln writelines writerow writerows writestr "
    "writeHead writeSync access readlink readlinkSync loads yaml.load js-yaml.load -s .length .size "
    "safe_load full_load (archive).read (archive).open /st_mtime /readlink /mtimeMs /mtime",
    c3_code_touch, "" },
  { "/read_text /read_bytes /read /readlines /text /json /slurp /slurp_utf8 /slurp_raw /lines /each_line "
    "/arrayBuffer readFile readFileSync createReadStream readTextFile readTextFileSync File.read "
    "File.readlines File.foreach File.binread IO.read IO.readlines IO.foreach IO.binread file_get_contents "
    "readfile :file parse_ini_file read_file slurp getline getlines get_key Dotenv.parse",
    c3_code_touch, "r" },
  { "filecmp.cmp FileUtils.identical? :compare", c3_code_touch, "rr" },
  { "IO.copy_stream", c3_code_touch, "rw" },
  { "urlopen fetch", c3_code_touch, "u" },
  { "urlretrieve", c3_code_touch, "uw" },
  { "/write_text /write_bytes /write /touch /chmod /spew /spew_utf8 /append writeFile writeFileSync "
    "appendFile appendFileSync createWriteStream writeTextFile writeTextFileSync truncate truncateSync "
    "chmodSync chownSync utime File.write File.binwrite IO.write FileUtils.touch :touch Bun.write "
    "file_put_contents write_file writefile writeLines to_csv to_json set_key unset_key outputFile "
    "outputFileSync writeJson writeJsonSync FileHandler basicConfig",
    c3_code_touch, "w" },
  { "chmod chown :(output)", c3_code_touch, "W*" },
  { "sqlite3.connect Database DatabaseSync", c3_code_touch, "b" },
  { "/mkdir /mkpath mkdir mkdirSync makedirs mkdir_p make_path", c3_code_touch, "m" },
  { "/unlink /rmdir /delete /rmtree unlinkSync rm rmSync rmdir rmdirSync rmtree rimraf.sync rimrafSync rm_rf "
    "rm_r rm_f os.remove Deno.remove fs.remove removeSync emptyDirSync",
    c3_code_touch, "d" },
  { "unlink File.delete remove_tree", c3_code_touch, "d*" },
  { "extractall", c3_code_touch, "f" },
  { "unpack_archive", c3_code_touch, "rf" },
  { "make_archive", c3_code_touch, "--t" },
  { "(archive).add (archive).write", c3_code_copy, "pack" },
  { "open openSync fopen sysopen File.new /open ZipFile FileIO FileInput fileinput.input", c3_code_open },
  { "shutil.copy fs-extra.copy :copy copy2 copyfile copytree copyFile copyFileSync cp cpSync cp_r copySync "
    "FileUtils.copy FileUtils.install Copy.copy file.copy /copy",
    c3_code_copy, "cp -rL" },
  { "/rename /replace rename renameSync os.replace os.renames fs.move fs-extra.move shutil.move :move mv "
    "moveSync FileUtils.move Copy.move",
    c3_code_copy, "mv -f" },
  { "symlink symlinkSync ln_s ln_sf", c3_code_copy, "ln -s" },
  { "/symlink_to", c3_code_copy, "ln -sT" },
  { "os.link linkSync File.link :link", c3_code_copy, "ln -f" },
  { "system popen Popen check_output check_call getoutput getstatusoutput subprocess.run subprocess.call "
    "pexpect.run exec execSync execFile execFileSync spawn spawnSync shell_exec passthru capture2 capture2e "
    "capture3 execv execvp execl execlp create_subprocess_exec create_subprocess_shell os.execute :eval",
    c3_code_start },
  { ":exit :quit :abort sys.exit process.exit", c3_code_exit },
  { "password_lookup_sync password_store_sync password_search_sync password_clear_sync",
    c3_code_use_keyring },
  { "chdir", c3_code_enter },
  { "load_dotenv dotenv.config Dotenv.load loadEnvFile", c3_code_load_env, "load" },
  { "dotenv_values", c3_code_load_env, "read" },
  { ":require :import :__import__ import_module", c3_code_import },
};

/* Returns the row, or the number of rows. */
static gsize
find_spelling (const char *owner, const char *mark, const char *name)
{
  char word[2 * MAX_NAME_LENGTH];
  g_snprintf (word, sizeof word, "%s%s%s", owner, mark, name);
  gsize i = 0;
  while (i < G_N_ELEMENTS (library) && !c3_is_one_of (word, library[i].names))
    i++;
  return i;
}

static gsize
find_row (const C3Invocation *self)
{
  const C3Value *receiver = argument (self, 0);
  gsize row = G_N_ELEMENTS (library);
  if (self->is_method && receiver->kind != C3_VALUE_UNKNOWN)
    {
      row = receiver->is_path ? find_spelling ("", "/", self->name) : row;
      return row < G_N_ELEMENTS (library) ? row : find_spelling ("", ".", self->name);
    }
  if (!self->is_method)
    row = find_spelling (self->owner != NULL ? self->owner : "", self->owner != NULL ? "." : ":", self->name);
  /* A name can be any text, as in getattr(), and must not pass for a method. */
  return row < G_N_ELEMENTS (library) || strchr ("/.:", *self->name) != NULL
             ? row
             : find_spelling ("", "", self->name);
}

static C3Value *
list_arguments (C3Machine *self)
{
  if (self->arguments != NULL)
    return self->arguments;
  self->arguments = new_list (self, NULL, NULL);
  guint n_before = speaks (self, C3_JAVASCRIPT) ? 2 - c3_call_is (self->call, C3_FLAG_HAS_SCRIPT)
                                                : speaks (self, C3_PYTHON | C3_PHP);
  while (n_before-- > 0)
    c3_value_append (self->shell, self->arguments, self->unknown);
  C3_EACH_ARGUMENT (word, self->call)
    if (word->role == C3_ROLE_MAYBE || word->role == C3_ROLE_PATH)
      c3_value_append (self->shell, self->arguments, new_text (self, word->value));
  return self->arguments;
}

C3Value *
c3_code_resolve (C3Machine *self, const char *owner, const char *name)
{
  static const struct
  {
    char names[56];
    char text[12];
  } constants[] = {
    { "sep SEPARATOR DIRECTORY_SEPARATOR", "/" },
    { "__name__", "__main__" },
    { "O_RDONLY", "r" },
    { "O_WRONLY O_RDWR O_CREAT O_TRUNC O_APPEND", "w" },
  };
  if (owner != NULL && c3_is_one_of (owner, "environ env ENV $ENV ENVIRON $_ENV")
      && !c3_is_one_of (name, "get fetch"))
    return new_text (self, c3_variable_get (self->call->states->items, name));
  for (gsize i = 0; i < G_N_ELEMENTS (constants); i++)
    if (c3_is_one_of (name, constants[i].names))
      return new_text (self, constants[i].text);
  if (c3_is_one_of (name, "True true False false None null nil undefined"))
    return c3_value_new_truth (self->shell, c3_truth (g_ascii_tolower (*name) == 't'));
  if (c3_is_one_of (name, "argv ARGV $ARGV $argv"))
    return list_arguments (self);
  if (c3_is_one_of (name, "__file__ __filename __FILE__ __dirname __dir__ __DIR__"))
    {
      const C3Fields scripts = c3_call_list (self->call, C3_ROLE_SCRIPT);
      const char *file = c3_place_enter (&self->call->place, c3_fields_first (scripts, "-")).folder;
      return new_text (self, g_ascii_tolower (name[2]) == 'f'
                                 ? file
                                 : c3_arena_take (self->shell->arena, g_path_get_dirname (file)));
    }
  C3Value *value = c3_value_new (self->shell, C3_VALUE_NAME, name);
  value->owner = owner;
  return value;
}

static C3Value *
find_option (const C3Value *table, const char *names)
{
  for (const char *at = names; table != NULL && table->kind == C3_VALUE_TABLE && *at != '\0';
       at += *at == ' ')
    {
      g_autofree char *name = g_strndup (at, strcspn (at, " "));
      const C3Cell *cell = c3_value_find (table, name);
      if (cell != NULL)
        return cell->value;
      at += strlen (name);
    }
  return NULL;
}

C3Value *
c3_code_option (const C3Invocation *self, const char *names)
{
  C3Value *value = find_option (self->keywords, names);
  for (guint i = 0; value == NULL && i < self->arguments->n && speaks (self->machine, C3_JAVASCRIPT); i++)
    value = find_option (self->arguments->items[i], names);
  return value;
}

C3Value *
c3_code_argument (const C3Invocation *self, guint index, const char *names)
{
  C3Value *named = c3_code_option (self, names);
  return named != NULL ? named : argument (self, index);
}

gboolean
c3_code_builds_listed (const C3Invocation *self, const char *text)
{
  guint i = 0;
  while (*c3_value_text (argument (self, i)) == '\0')
    i++;
  return c3_is_known (text) ? self->arguments->is_listed : argument (self, i)->is_listed;
}

/* The first of the arguments that is a function of the code's own, or NULL. */
static C3Value *
find_callback (const C3Invocation *self)
{
  for (guint i = 0; i < self->arguments->n; i++)
    if (self->arguments->items[i]->kind == C3_VALUE_FUNCTION)
      return self->arguments->items[i];
  return NULL;
}

/* Calls it once for each alternative of the argument at @index. Where the calls would multiply past the
 * limit, c3 gives up on the argument. */
static C3Value *
invoke_each (C3Invocation self, guint index)
{
  C3Machine *machine = self.machine;
  const C3Value *all = self.arguments;
  const C3Value *choice = all->items[index];
  if ((self.n_siblings + 1) * choice->n > 4 * C3_MAX_ALTERNATIVES)
    choice = new_list (machine, c3_value_new_given_up (machine->shell, LIMIT_OF_CALLS), NULL);
  self.n_siblings = (self.n_siblings + 1) * choice->n - 1;
  C3Value *result = NULL;
  for (guint i = 0; i < choice->n && (i == 0 || c3_shell_step (machine->shell)); i++)
    {
      self.arguments = new_list (machine, NULL, NULL);
      c3_value_extend (machine->shell, self.arguments, all);
      if (index < self.arguments->n)
        self.arguments->items[index] = choice->items[i];
      result = c3_value_new_choice (machine->shell, result, c3_code_invoke (self));
    }
  return result;
}

static gboolean
pass_item (C3Machine *self, C3Value *item, gpointer callback)
{
  c3_code_call (self, callback, new_list (self, item, speaks (self, C3_JAVASCRIPT) ? item : NULL), NULL,
                NULL);
  return TRUE;
}

/* A promise hands on its value, and Node's callbacks get it after an error. With a list at hand, as in
 * reduce() or a pool's map(), the callback gets each item. */
static void
call_back (const C3Invocation *self, C3Value *callback, C3Value *result)
{
  C3Machine *machine = self->machine;
  C3Value *list = speaks (machine, C3_RUBY) ? result : machine->unknown;
  for (guint i = 0; i < self->arguments->n && list->kind != C3_VALUE_LIST; i++)
    list = self->arguments->items[i];
  if (strcmp (self->name, "then") == 0 && self->is_method)
    pass_item (machine, argument (self, 0), callback);
  else if (list->kind == C3_VALUE_LIST)
    c3_code_each (machine, list, pass_item, callback);
  else
    c3_code_call (machine, callback,
                  new_list (machine, speaks (machine, C3_RUBY) ? result : machine->unknown, result), NULL,
                  NULL);
}

/* What a function without a row may do with a file, by its name. */
static const char *
guess_use (const char *name)
{
  static const struct
  {
    char glob[12];
    char use[2];
  } guesses[] = { { "save*", "W" },   { "write*", "W" },    { "to_*", "W" },       { "read*", "R" },
                  { "load*", "R" },   { "*load", "R" },     { "from_*file", "R" }, { "parse*file", "R" },
                  { "upload*", "R" }, { "send*file", "R" }, { "repo*env", "R" } };
  for (gsize i = 0; i < G_N_ELEMENTS (guesses); i++)
    if (fnmatch (guesses[i].glob, name, FNM_CASEFOLD) == 0)
      return guesses[i].use;
  return NULL;
}

static C3Value *
run_row (const C3Invocation *self, gsize row)
{
  C3Invocation call = *self;
  /* The receiver of something unknown is no argument. */
  if (self->is_method && argument (self, 0)->kind == C3_VALUE_UNKNOWN && self->arguments->n > 0)
    {
      call.arguments = c3_value_new_tail (self->machine->shell, self->arguments);
      call.is_method = FALSE;
      call.owner = C3_UNKNOWN;
    }
  if (row < G_N_ELEMENTS (library))
    {
      call.detail = library[row].detail;
      return library[row].run (&call);
    }
  call.detail = guess_use (self->name);
  return call.detail != NULL && !call.is_method ? c3_code_touch (&call) : NULL;
}

static C3Value *
invoke_once (C3Invocation self)
{
  C3Machine *machine = self.machine;
  /* A command's output is worked out only when the code takes it apart. */
  C3Value *first = argument (&self, 0);
  if (self.is_method && first->kind == C3_VALUE_UNKNOWN && first->output != NULL)
    {
      if (c3_is_one_of (self.name, "stdout decode toString read"))
        return first;
      if (c3_is_one_of (self.name, "split splitlines lines strip trim chomp"))
        (self.arguments->items[0] = new_text (machine, c3_stream_peek (first->output)))->is_listed = TRUE;
      self.arguments->is_listed |= self.arguments->items[0]->is_listed;
    }

  C3Value *result = c3_code_use_contents (&self);
  if (result != NULL)
    return result;
  const gsize row = find_row (&self);
  result = run_row (&self, row);
  if (result == NULL)
    {
      result = c3_value_new (machine->shell, C3_VALUE_UNKNOWN, NULL);
      result->is_listed = self.arguments->is_listed;
    }
  C3Value *callback = find_callback (&self);
  if (callback != NULL
      && (row == G_N_ELEMENTS (library)
          || (library[row].run != c3_code_map && library[row].run != c3_code_find
              && library[row].run != c3_code_append)))
    call_back (&self, callback, result);
  return result;
}

/* What is worked out from a value that c3 gave up on is given up too. The result remembers that by itself. */
C3Value *
c3_code_invoke (C3Invocation self)
{
  C3Shell *shell = self.machine->shell;
  const char *outer = shell->limit;
  const char *limit = outer;
  gboolean has_long_text = FALSE;
  for (guint i = 0; i < self.arguments->n; i++)
    {
      const C3Value *value = self.arguments->items[i];
      if (value->kind == C3_VALUE_CHOICE && i < MAX_SPLIT_ARGUMENTS)
        return invoke_each (self, i);
      limit = value->kind == C3_VALUE_CHOICE ? LIMIT_OF_CALLS : value->limit != NULL ? value->limit : limit;
      has_long_text |=
          value->kind == C3_VALUE_TEXT && strnlen (value->text, C3_MAX_BUILT_LENGTH) == C3_MAX_BUILT_LENGTH;
    }

  shell->limit = limit;
  C3Value *result = invoke_once (self);
  limit = shell->limit == NULL && has_long_text ? C3_LIMIT_OF_TEXTS : shell->limit;
  if (limit != NULL && result->kind == C3_VALUE_UNKNOWN && result->limit == NULL)
    {
      result = memcpy (c3_value_new (shell, C3_VALUE_UNKNOWN, NULL), result, sizeof *result);
      result->limit = limit;
    }
  /* A folder cannot remember it. */
  shell->limit = c3_is_known (self.machine->call->place.folder) ? outer : shell->limit;
  return result;
}

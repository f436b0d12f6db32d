/* find's tests of a file's metadata, as GNU find makes them. */
#include "shell/programs/find.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MINUTE 60
#define DAY 86400

typedef enum
{
  CHANGE_NONE,
  CHANGE_INSIDE, /* To a file of this folder, which may have set the folder's times. */
  CHANGE_ANY,
} Change;

/* +N, -N or N. */
static C3Truth
compare (const char *wanted, guint64 actual)
{
  const char *digits = wanted + (*wanted == '+' || *wanted == '-');
  const guint64 bound = g_ascii_strtoull (digits, NULL, 10);
  if (!g_ascii_isdigit (*digits))
    return C3_TRUTH_UNKNOWN;
  return c3_truth (*wanted == '+' ? actual > bound : *wanted == '-' ? actual < bound : actual == bound);
}

/* The bits that the letters at *@at stand for. Moves past them. */
static mode_t
read_letters (const char **at, const char *letters, const mode_t *bits)
{
  mode_t all = 0;
  for (const char *letter; **at != '\0' && (letter = strchr (letters, **at)) != NULL; ++*at)
    all |= bits[letter - letters];
  return all;
}

/* An octal mode, or clauses such as "u+x,go=r". */
static gboolean
parse_mode (const char *at, mode_t *mode)
{
  *mode = (mode_t) strtoul (at, NULL, 8);
  if (g_ascii_isdigit (*at))
    return TRUE;
  do
    {
      const mode_t whose = read_letters (&at, "ugoa", (const mode_t[]){ 04700, 02070, 01007, 07777 });
      const mode_t mask = whose != 0 ? whose : 07777;
      const char sign = *at++;
      if (sign != '+' && sign != '-' && sign != '=')
        return FALSE;
      const mode_t bits =
          mask & read_letters (&at, "rwxst", (const mode_t[]){ 0444, 0222, 0111, 06000, 01000 });
      *mode = sign == '-' ? *mode & ~bits : bits | (sign == '+' ? *mode : *mode & ~mask);
    }
  while (*at++ == ',');
  return at[-1] == '\0';
}

static C3Truth
test_mode (const Term *term, const Subject *file)
{
  const char how = *term->value;
  const mode_t mode = file->info.st_mode & 07777;
  mode_t bits;
  if (!parse_mode (term->value + (how == '-' || how == '/'), &bits))
    return C3_TRUTH_UNKNOWN;
  return c3_truth (how == '-'   ? (mode & bits) == bits
                   : how == '/' ? bits == 0 || (mode & bits) != 0
                                : mode == bits);
}

static C3Truth
test_access (const Term *term, const Subject *file)
{
  const char letter = term->name[1];
  return c3_truth (access (file->path, letter == 'r' ? R_OK : letter == 'w' ? W_OK : X_OK) == 0);
}

static C3Truth
test_owner (const Term *term, const Subject *file)
{
  const guint id = term->name[1] == 'u' ? file->info.st_uid : file->info.st_gid;
  if (term->has_reference)
    return c3_truth (id == term->id);
  return g_ascii_isalpha (*term->value) ? C3_TRUTH_FALSE : compare (term->value, id);
}

/* Nearly all files have the same owner, and each look-up reads a file. */
static C3Truth
test_orphan (const Term *term, const Subject *file)
{
  const gboolean is_user = term->name[3] == 'u';
  const guint id = is_user ? file->info.st_uid : file->info.st_gid;
  if (term->has_reference && id == term->id)
    return C3_TRUTH_FALSE;
  return c3_truth (is_user ? getpwuid (id) == NULL : getgrgid (id) == NULL);
}

static C3Truth
test_count (const Term *term, const Subject *file)
{
  return compare (term->value, term->name[1] == 'i' ? file->info.st_ino : file->info.st_nlink);
}

static C3Truth
test_size (const Term *term, const Subject *file)
{
  static const char letters[] = "cwkMG";
  static const guint64 units[] = { 1, 2, 1 << 10, 1 << 20, 1 << 30, 512 };
  const char *letter = strchr (letters, term->value[strspn (term->value, "+-0123456789")]);
  const guint64 unit = letter != NULL ? units[letter - letters] : 512;
  return compare (term->value, ((guint64) file->info.st_size + unit - 1) / unit);
}

static C3Truth
test_empty (const Term *term G_GNUC_UNUSED, const Subject *file)
{
  if (!S_ISDIR (file->info.st_mode))
    return c3_truth (S_ISREG (file->info.st_mode) && file->info.st_size == 0);
  g_autoptr (C3Listing) listing = c3_listing_new (file->path);
  return listing != NULL ? c3_truth (listing->children->len == 0) : C3_TRUTH_UNKNOWN;
}

static C3Truth
test_same (const Term *term, const Subject *file)
{
  return term->has_reference ? c3_truth (file->info.st_dev == term->device && file->info.st_ino == term->id)
                             : C3_TRUTH_UNKNOWN;
}

static struct timespec
get_time (const struct stat *info, char letter)
{
  return letter == 'a' ? info->st_atim : letter == 'c' ? info->st_ctim : info->st_mtim;
}

static double
subtract (struct timespec a, struct timespec b)
{
  return (double) a.tv_sec - (double) b.tv_sec + (double) (a.tv_nsec - b.tv_nsec) / 1e9;
}

/* Of an age of N units, which reaches from N - 1 to N. */
static C3Truth
compare_age (const char *wanted, double age, double unit)
{
  const double bound = g_ascii_strtod (wanted + (*wanted == '+' || *wanted == '-'), NULL) * unit;
  return c3_truth (*wanted == '+' ? age > bound : age < bound && (*wanted == '-' || age >= bound - unit));
}

static C3Truth
test_age (const Term *term, const Subject *file)
{
  const double age = subtract (term->time, get_time (&file->info, term->name[1]));
  if (term->name[2] == 'm')
    return compare_age (term->value, age, MINUTE);
  /* A day that has only begun does not count. */
  return compare_age (term->value, age - (*term->value == '-' ? 1 : DAY), DAY);
}

static C3Truth
test_used (const Term *term, const Subject *file)
{
  const double age = subtract (file->info.st_atim, file->info.st_ctim);
  return age >= 0 ? compare_age (term->value, age, DAY) : C3_TRUTH_FALSE;
}

/* -newer, -anewer, -cnewer or -newerXY. */
static C3Truth
test_newer (const Term *term, const Subject *file)
{
  const char letter = term->name[term->name[1] == 'n' ? 6 : 1];
  return term->has_reference ? c3_truth (subtract (get_time (&file->info, letter), term->time) > 0)
                             : C3_TRUTH_UNKNOWN;
}

/* "2 days ago", "-1 hour" or "yesterday". */
static GDateTime *
parse_relative_date (GDateTime *now, const char *text)
{
  static const struct
  {
    const char *names;
    int months;
    int seconds;
  } units[] = { { "sec secs second seconds", 0, 1 },
                { "min mins minute minutes", 0, MINUTE },
                { "hour hours", 0, 60 * MINUTE },
                { "day days", 0, DAY },
                { "week weeks", 0, 7 * DAY },
                { "month months", 1, 0 },
                { "year years", 12, 0 } };
  if (c3_is_one_of (text, "now today yesterday"))
    return g_date_time_add_days (now, *text == 'y' ? -1 : 0);
  char *rest;
  const gint64 count = g_ascii_strtoll (text, &rest, 10);
  const gboolean is_past = g_str_has_suffix (rest, " ago");
  g_autofree char *unit = g_strstrip (g_strndup (rest, strlen (rest) - (is_past ? 4 : 0)));
  for (gsize i = 0; rest > text && count > -G_MAXINT16 && count < G_MAXINT16 && i < G_N_ELEMENTS (units); i++)
    if (c3_is_one_of (unit, units[i].names))
      {
        const int n = (int) (is_past ? -count : count);
        return g_date_time_add_full (now, 0, n * units[i].months, 0, 0, 0, (double) n * units[i].seconds);
      }
  return NULL;
}

/* NULL for the many other forms that find takes. */
static GDateTime *
parse_date (const char *text)
{
  static const char midnight[] = "0000-00-00 00:00:00";
  if (*text == '@')
    return g_date_time_new_from_unix_local (g_ascii_strtoll (text + 1, NULL, 10));
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *whole = g_strconcat (text, midnight + MIN (strlen (text), strlen (midnight)), NULL);
  GDateTime *date = g_date_time_new_from_iso8601 (whole, g_date_time_get_timezone (now));
  return date != NULL ? date : parse_relative_date (now, text);
}

/* What the command has done to the real @path before this find. */
static Change
get_change (Find *find, const char *path)
{
  C3Shell *shell = find->call->shell;
  if (find->changes == NULL)
    {
      find->changes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      for (guint i = 0; i < shell->decisions->len; i++)
        {
          const C3Decision *decision = shell->decisions->pdata[i];
          if (!c3_decision_changes_file (decision))
            continue;
          g_autofree char *folder = g_path_get_dirname (decision->file);
          if (!g_hash_table_contains (find->changes, folder))
            g_hash_table_insert (find->changes, g_steal_pointer (&folder), GINT_TO_POINTER (CHANGE_INSIDE));
          g_hash_table_insert (find->changes, g_strdup (decision->file), GINT_TO_POINTER (CHANGE_ANY));
        }
    }
  return GPOINTER_TO_INT (g_hash_table_lookup (find->changes, path));
}

C3Truth
c3_find_test_metadata (Find *self, const Term *term)
{
  Subject file = { self->entry->path };
  const Change change = get_change (self, file.path);
  if (change == CHANGE_ANY
      || ((!self->follows_links || stat (file.path, &file.info) != 0) && lstat (file.path, &file.info) != 0))
    return C3_TRUTH_UNKNOWN;
  const C3Truth as_it_is = term->test->holds (term, &file);
  if (change == CHANGE_NONE)
    return as_it_is;
  clock_gettime (CLOCK_REALTIME, &file.info.st_mtim);
  file.info.st_ctim = file.info.st_mtim;
  return term->test->holds (term, &file) == as_it_is ? as_it_is : C3_TRUTH_UNKNOWN;
}

static void
look_at_reference (Find *find, Term *term)
{
  const char letter =
      *(g_str_has_prefix (term->name, "-newer") && term->name[6] != '\0' ? term->name + 7 : "m");
  if (letter == 't')
    {
      g_autoptr (GDateTime) date = parse_date (term->value);
      term->has_reference = date != NULL;
      term->time.tv_sec = date != NULL ? g_date_time_to_unix (date) : 0;
      return;
    }
  g_autoptr (C3Names) names = c3_place_resolve (&find->call->place, term->value);
  const char *path = names == NULL ? NULL : find->follows_tops ? names->real : names->entry;
  struct stat info;
  if (path == NULL || lstat (path, &info) != 0 || get_change (find, names->real) != CHANGE_NONE)
    return;
  term->has_reference = TRUE;
  term->device = info.st_dev;
  term->id = info.st_ino;
  term->time = get_time (&info, letter);
}

static void
look_at_clock (Find *find, Term *term)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  const int since_midnight = (g_date_time_get_hour (now) * 60 + g_date_time_get_minute (now)) * MINUTE
                             + g_date_time_get_second (now);
  term->time.tv_sec = g_date_time_to_unix (now) + (find->counts_from_midnight ? DAY - since_midnight : 0);
  term->time.tv_nsec = find->counts_from_midnight ? 0 : g_date_time_get_microsecond (now) * 1000L;
}

static void
look_up_owner (Find *find G_GNUC_UNUSED, Term *term)
{
  const struct passwd *user = term->name[1] == 'u' ? getpwnam (term->value) : NULL;
  const struct group *group = term->name[1] == 'g' ? getgrnam (term->value) : NULL;
  term->has_reference = user != NULL || group != NULL;
  term->id = user != NULL ? user->pw_uid : group != NULL ? group->gr_gid : 0;
}

static void
look_up_self (Find *find G_GNUC_UNUSED, Term *term)
{
  const gboolean is_user = term->name[3] == 'u';
  term->id = is_user ? geteuid () : getegid ();
  term->has_reference = is_user ? getpwuid (geteuid ()) != NULL : getgrgid (getegid ()) != NULL;
}

const MetadataTest *
c3_find_get_metadata_test (const char *name)
{
  static const MetadataTest tests[] = {
    { "-perm", 1, test_mode },
    { "-readable -writable -executable", 0, test_access },
    { "-user -group", 1, test_owner, look_up_owner },
    { "-uid -gid", 1, test_owner },
    { "-nouser -nogroup", 0, test_orphan, look_up_self },
    { "-inum -links", 1, test_count },
    { "-size", 1, test_size },
    { "-empty", 0, test_empty },
    { "-samefile", 1, test_same, look_at_reference },
    { "-atime -ctime -mtime -amin -cmin -mmin", 1, test_age, look_at_clock },
    { "-used", 1, test_used },
    { "-newer -anewer -cnewer -neweraa -newerac -neweram -newerat -newerca -newercc -newercm -newerct "
      "-newerma -newermc -newermm -newermt",
      1, test_newer, look_at_reference },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    if (c3_is_one_of (name, tests[i].names))
      return &tests[i];
  return NULL;
}

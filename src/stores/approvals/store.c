#include "stores/approvals/store.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/lock.h"
#include "base/path.h"
#include "base/replace.h"

#define FILE_NAME C3_REQUESTS_FOLDER "/requests.json"
#define FORMAT_VERSION 1

#define MAX_REQUESTS 200
#define MAX_FILE_SIZE C3_MIB
#define LOCK_WAIT_MS 1000
/* How far the clock may be corrected backwards before a request lapses. */
#define CLOCK_SLACK_S 60

static GPtrArray *
new_requests (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) c3_request_free);
}

static gboolean
is_live (const C3Request *request)
{
  const gint64 now = c3_clock_now ();
  return now < request->expires_at && now >= request->changed_at - CLOCK_SLACK_S;
}

static GPtrArray *
load_requests (JsonNode *list)
{
  g_autoptr (GPtrArray) requests = new_requests ();
  for (guint i = 0; i < c3_json_length (list); i++)
    {
      g_autoptr (C3Request) request = c3_request_load (c3_json_element (list, i));
      if (request == NULL)
        return NULL;
      if (is_live (request))
        g_ptr_array_add (requests, g_steal_pointer (&request));
    }
  return c3_json_is_array (list) ? g_steal_pointer (&requests) : NULL;
}

/* Damage is C3_ERROR_INVALID. */
GPtrArray *
c3_requests_list (const char *home, GError **error)
{
  g_autofree char *file = c3_path_join (home, FILE_NAME);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GString) text = c3_file_read (file, MAX_FILE_SIZE, &cause);
  if (g_error_matches (cause, C3_ERROR, C3_ERROR_NOT_FOUND))
    return new_requests ();
  if (text == NULL && !g_error_matches (cause, C3_ERROR, C3_ERROR_LIMIT))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }

  g_autoptr (JsonNode) root = text != NULL ? c3_json_parse (text, C3_JSON_STRICT, NULL) : NULL;
  const gint64 version = c3_json_integer (c3_json_member (root, "version"), 0);
  GPtrArray *requests = version == FORMAT_VERSION ? load_requests (c3_json_member (root, "requests")) : NULL;
  if (version > FORMAT_VERSION)
    c3_fail (error, C3_ERROR_FAILED,
             _ ("%s was written by a newer c3. Use that version, or delete the file."), file);
  else if (requests == NULL)
    c3_fail (error, C3_ERROR_INVALID,
             _ ("%s is damaged, so nothing counts as approved. c3 replaces the file when an agent makes the "
                "next request."),
             file);
  return requests;
}

C3Request *
c3_requests_find (const GPtrArray *requests, const char *id)
{
  for (guint i = 0; i < requests->len; i++)
    if (g_ascii_strcasecmp (((C3Request *) requests->pdata[i])->id, id) == 0)
      return requests->pdata[i];
  return NULL;
}

static gboolean
is_held (const C3Request *request, const char *holder, C3RequestState state)
{
  return request->state == state && strcmp (request->holder, holder) == 0;
}

const C3Request *
c3_requests_find_cover (const GPtrArray *requests, const char *holder, C3RequestState state,
                        const C3Question *question)
{
  for (guint i = 0; i < requests->len; i++)
    if (is_held (requests->pdata[i], holder, state) && c3_request_covers (requests->pdata[i], question))
      return requests->pdata[i];
  return NULL;
}

static gboolean
covers_all (const C3Request *request, const C3Request *other)
{
  for (guint i = 0; i < other->questions->len; i++)
    if (!c3_request_covers (request, &g_array_index (other->questions, C3Question, i)))
      return FALSE;
  return TRUE;
}

/* Not a wider one: its id would have the user grant more than the refusal speaks of. */
static const C3Request *
find_waiting (const GPtrArray *requests, const C3Request *draft)
{
  for (guint i = 0; i < requests->len; i++)
    {
      const C3Request *request = requests->pdata[i];
      if (is_held (request, draft->holder, C3_REQUEST_WAITING) && covers_all (request, draft)
          && covers_all (draft, request))
        return request;
    }
  return NULL;
}

/* @added may be NULL. */
static GString *
format (const GPtrArray *requests, const C3Request *added)
{
  GString *text = g_string_new (NULL);
  c3_json_begin_object (text, NULL);
  c3_json_add_integer (text, "version", FORMAT_VERSION);
  c3_json_begin_array (text, "requests");
  for (guint i = 0; i < requests->len; i++)
    c3_request_save (requests->pdata[i], text);
  if (added != NULL)
    c3_request_save (added, text);
  c3_json_end_array (text);
  c3_json_end_object (text);
  return g_string_append_c (text, '\n');
}

static gboolean
save (const char *home, const GString *text, GError **error)
{
  g_autofree char *file = c3_path_join (home, FILE_NAME);
  return c3_file_replace (file, text->str, text->len, 0600, error);
}

C3Fd
c3_requests_lock (const char *home, GError **error)
{
  g_autofree char *folder = c3_path_join (home, C3_REQUESTS_FOLDER);
  return c3_folder_make (folder, 0700, error) ? c3_lock_folder (folder, LOCK_WAIT_MS, error) : -1;
}

static guint
count_waiting (const GPtrArray *requests, const char *holder)
{
  guint count = 0;
  for (guint i = 0; i < requests->len; i++)
    count += is_held (requests->pdata[i], holder, C3_REQUEST_WAITING);
  return count;
}

/* The oldest of the holder with the most, so that a flood pushes out its own. An answer is never dropped. */
static gboolean
drop_one_waiting (GPtrArray *requests)
{
  guint most = 0;
  guint victim = 0;
  for (guint i = 0; i < requests->len; i++)
    {
      const C3Request *request = requests->pdata[i];
      const guint count =
          request->state == C3_REQUEST_WAITING ? count_waiting (requests, request->holder) : 0;
      victim = count > most ? i : victim;
      most = MAX (most, count);
    }
  if (most > 0)
    g_ptr_array_remove_index (requests, victim);
  return most > 0;
}

static gboolean
save_with (const char *home, GPtrArray *requests, const C3Request *added, GError **error)
{
  do
    {
      /* Half the limit, which leaves room for the answers to lengthen it. */
      g_autoptr (GString) text = format (requests, added);
      if (requests->len < MAX_REQUESTS && text->len <= MAX_FILE_SIZE / 2)
        return save (home, text, error);
    }
  while (drop_one_waiting (requests));
  return c3_fail (error, C3_ERROR_LIMIT,
                  _ ("c3 keeps at most %d requests, or 512 KiB of them. Wait for some to expire."),
                  MAX_REQUESTS);
}

char *
c3_requests_file (const char *home, const C3Request *draft, GError **error)
{
  g_auto (C3Fd) locked = c3_requests_lock (home, error);
  if (locked < 0)
    return NULL;
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) requests = c3_requests_list (home, &cause);
  if (g_error_matches (cause, C3_ERROR, C3_ERROR_INVALID))
    requests = new_requests ();
  if (requests == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }

  const C3Request *waiting = find_waiting (requests, draft);
  if (waiting != NULL)
    return g_strdup (waiting->id);

  char id[9];
  do
    g_snprintf (id, sizeof id, "%08x", g_random_int ());
  while (c3_requests_find (requests, id) != NULL);
  C3Request added = *draft;
  added.id = id;
  added.state = C3_REQUEST_WAITING;
  added.changed_at = c3_clock_now ();
  added.expires_at = added.changed_at + C3_REQUEST_WAIT_S;
  return save_with (home, requests, &added, error) ? g_strdup (id) : NULL;
}

gboolean
c3_requests_fail_unknown (const char *id, GError **error)
{
  return c3_fail (error, C3_ERROR_REFUSED,
                  _ ("There is no request '%s'; it may have expired. See `c3 requests list`."), id);
}

C3Request *
c3_requests_answer (const char *home, const char *id, C3RequestState state, GError **error)
{
  g_auto (C3Fd) locked = c3_requests_lock (home, error);
  g_autoptr (GPtrArray) requests = locked >= 0 ? c3_requests_list (home, error) : NULL;
  if (requests == NULL)
    return NULL;
  C3Request *request = c3_requests_find (requests, id);
  guint index = 0;
  if (!g_ptr_array_find (requests, request, &index))
    {
      c3_requests_fail_unknown (id, error);
      return NULL;
    }

  request->state = state;
  request->changed_at = c3_clock_now ();
  request->expires_at = request->changed_at + C3_REQUEST_ANSWER_S;
  g_autoptr (GString) text = format (requests, NULL);
  return save (home, text, error) ? g_ptr_array_steal_index (requests, index) : NULL;
}

#include "sandbox/broker/perform/copiers.h"

#include "sandbox/broker/trap/calls.h"
#include "sandbox/broker/trap/threads.h"

#include <fcntl.h>

/* A slot is in use only from a copier's open to its very next call. */
#define N_SLOTS 64

typedef struct
{
  pid_t thread; /* 0: unused. */
  struct stat info;
} Slot;

struct C3Copiers
{
  C3Executor *executor;
  GMutex mutex;
  Slot slots[N_SLOTS];
};

typedef struct
{
  const C3Trap *trap;
  guint64 address;
  Slot slot;
} Reply;

C3Copiers *
c3_copiers_new (GError **error)
{
  C3Executor *executor = c3_executor_new (error);
  return executor != NULL ? g_memdup2 (&(C3Copiers){ executor }, sizeof (C3Copiers)) : NULL;
}

void
c3_copiers_free (C3Copiers *self)
{
  if (self != NULL)
    c3_executor_free (self->executor);
  g_free (self);
}

gboolean
c3_copiers_serve (C3Copiers *self, const C3Trap *trap, int copy, int flags, const struct stat *real)
{
  static const char *const programs[] = { "cp", "install", NULL };
  /* Neither of them asks for this, and most other programs do, which spares a look at their name. */
  if ((flags & O_CLOEXEC) != 0)
    return FALSE;
  g_autofree char *program = c3_trap_get_name (trap);
  struct stat made;
  if (!g_strv_contains (programs, program) || fstat (copy, &made) != 0
      || !c3_trap_place_fd (trap, copy, C3_COPIERS_FD))
    return FALSE;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  Slot *slot = &self->slots[trap->thread % N_SLOTS];
  *slot = (Slot){ trap->thread, *real };
  slot->info.st_size = made.st_size;
  slot->info.st_blocks = made.st_blocks;
  c3_trap_answer (trap, C3_COPIERS_FD);
  return TRUE;
}

static void
send_reply (gpointer data)
{
  const Reply *reply = data;
  c3_trap_answer (reply->trap,
                  c3_trap_write (reply->trap, reply->address, &reply->slot.info, sizeof reply->slot.info));
}

void
c3_copiers_describe (C3Copiers *self, const C3Trap *trap, guint64 address)
{
  g_mutex_lock (&self->mutex);
  Slot *slot = &self->slots[trap->thread % N_SLOTS];
  Reply reply = { trap, address, *slot };
  if (slot->thread == trap->thread)
    slot->thread = 0;
  g_mutex_unlock (&self->mutex);

  if (reply.slot.thread == trap->thread)
    c3_executor_run (self->executor, send_reply, &reply);
  else
    c3_trap_pass (trap);
}

/* What c3 and its keyring helper say to each other. They are installed together, so this is no promise.
 *
 *   c3-keyring list|clear|store NAME=VALUE...
 *
 * The pairs are the attributes to match or to store. The reply is one object:
 * {"state": STATE, "items": [{NAME: VALUE...}...], "detail": TEXT}, where only `list` gives items:
 * those whose secret bears out their attributes.
 */
#pragma once

#define C3_KEYRING_LIST "list"
#define C3_KEYRING_CLEAR "clear"
#define C3_KEYRING_STORE "store"

#define C3_KEYRING_READY "ready"
#define C3_KEYRING_LOCKED "locked"
#define C3_KEYRING_ABSENT "absent"
#define C3_KEYRING_FAILED "failed"

/* Reading fits into a hook's own deadline. A change may wait for a keyring that asks its owner. */
#define C3_KEYRING_READ_DEADLINE_S 2
#define C3_KEYRING_CHANGE_DEADLINE_S 30

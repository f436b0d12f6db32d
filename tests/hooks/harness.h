#pragma once

#ifdef __cplusplus
extern "C"
#endif
    /* Applies "set", "append", "remove" or "prune" at the dotted @path. Returns the new text, or "error: "
     * and the message. Free with free(). */
    char *
    c3_harness_json_edit (const char *text, const char *edit, const char *path, const char *json);

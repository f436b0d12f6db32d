#pragma once

#ifdef __cplusplus
extern "C"
#endif
    /* The value at the dotted @path ("" for the top, "#" for an array's length): a string's text, else
     * compact JSON, "(missing)" or "(not JSON)". Free with free(). */
    char *
    c3_harness_json_at (const char *text, const char *path);

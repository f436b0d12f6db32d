/* From data/clients/imports.txt. Each is its words, with a space on both sides of each. */
#pragma once

extern const char c3_list_ignore_files[];
extern const char c3_list_unclear_when_empty[];
extern const char c3_list_permission_folders[];
extern const char c3_list_permission_files[];
extern const char c3_list_reading_tools[];
extern const char c3_list_writing_tools[];

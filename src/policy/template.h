#pragma once

/* The template of the absolute path @file, such as ".env.example" beside ".env.local". NULL unless it is an
 * environment file, and a regular file has one of the names that the builtin spares. */
char *c3_template_find (const char *file);

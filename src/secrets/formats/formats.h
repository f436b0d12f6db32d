/* The reader of each format. It is given text without a NUL or a byte order mark, adds the fields to
 * @masker, and writes the copy from what it has understood. */
#pragma once

#include "secrets/formats/masker.h"

typedef gboolean C3FormatReader (C3Masker *masker, const char *text, GError **error);

C3FormatReader c3_format_read_dotenv, c3_format_read_ini, c3_format_read_npmrc, c3_format_read_json,
    c3_format_read_yaml, c3_format_read_toml, c3_format_read_netrc, c3_format_read_urls, c3_format_read_maven;

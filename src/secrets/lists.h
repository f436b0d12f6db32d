/* The lists of data/secrets/, where each is explained. Every word has a space on both sides. */
#pragma once

extern const char c3_list_prefixes[];

extern const char c3_list_bulk_extensions[], c3_list_secret_stems[], c3_list_secret_words[],
    c3_list_innocent_words[], c3_list_innocent_keys[], c3_list_password_placeholders[];

extern const char c3_list_booleans[], c3_list_local_hosts[], c3_list_port_settings[],
    c3_list_number_settings[], c3_list_time_settings[], c3_list_word_settings[], c3_list_phrase_settings[],
    c3_list_host_settings[], c3_list_tool_name_settings[], c3_list_tool_jvm_settings[],
    c3_list_maven_settings[], c3_list_tool_url_settings[], c3_list_flags[];

extern const char c3_list_connection_schemes[], c3_list_url_options[];

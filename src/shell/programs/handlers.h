/* The code that rows of the table name: "@find" is c3_follow_find, and ">find" is c3_print_find.
 * A follower judges what the roles of the arguments cannot say. A printer gives the program's output, and
 * runs only if another command uses that. */
#pragma once

#include "shell/programs/call.h"

typedef void C3Follower (C3ProgramCall *call);
typedef void C3Printer (const C3ProgramCall *call, GString *out);

/* builtins.c */
C3Follower c3_follow_builtin, c3_follow_cd, c3_follow_eval, c3_follow_exit, c3_follow_false, c3_follow_jump,
    c3_follow_mapfile, c3_follow_popd, c3_follow_read, c3_follow_set, c3_follow_shift, c3_follow_shopt,
    c3_follow_source, c3_follow_test, c3_follow_trap, c3_follow_true, c3_follow_unset;

/* text.c */
C3Follower c3_follow_printf, c3_follow_tee, c3_follow_wc;
C3Printer c3_print_awk, c3_print_base64, c3_print_cut, c3_print_echo, c3_print_head, c3_print_input,
    c3_print_nothing, c3_print_operands, c3_print_printf, c3_print_rev, c3_print_tr;

/* names.c */
C3Follower c3_follow_ls, c3_follow_mktemp;
C3Printer c3_print_basename, c3_print_dirname, c3_print_ls, c3_print_pwd, c3_print_realpath, c3_print_which;

/* wrappers.c */
C3Follower c3_follow_container, c3_follow_parallel, c3_follow_shell, c3_follow_terminal, c3_follow_unlisted,
    c3_follow_xargs;

/* environment.c */
C3Follower c3_follow_aws_configure, c3_follow_compose_config, c3_follow_dotenv;

/* edit.c */
C3Follower c3_follow_apply_patch, c3_follow_editor, c3_follow_format, c3_follow_patch;

/* guarded.c */
C3Follower c3_follow_bus, c3_follow_gh_status, c3_follow_hook_install, c3_follow_init, c3_follow_keyring,
    c3_follow_locks, c3_follow_person, c3_follow_sandbox;

/* secrets.c */
C3Follower c3_follow_secrets_read, c3_follow_secrets_scan, c3_follow_secrets_set;

/* copy.c */
C3Follower c3_follow_copy, c3_follow_dd, c3_follow_download, c3_follow_rmdir;

/* archive.c */
C3Follower c3_follow_compare, c3_follow_compress, c3_follow_cpio, c3_follow_tar, c3_follow_unzip,
    c3_follow_zip;

/* grep.c */
C3Follower c3_follow_search;
C3Printer c3_print_search;

/* fd.c */
C3Follower c3_follow_fd;
C3Printer c3_print_fd;

/* find.c */
C3Follower c3_follow_find;
C3Printer c3_print_find;

/* sed.c */
C3Follower c3_follow_sed;
C3Printer c3_print_sed;

/* interpreter.c and sqlite.c */
C3Follower c3_follow_interpreter, c3_follow_sqlite;

/* git.c and git-config.c */
C3Follower c3_follow_git_add, c3_follow_git_alias, c3_follow_git_apply, c3_follow_git_check_ignore,
    c3_follow_git_clone, c3_follow_git_commit, c3_follow_git_config, c3_follow_git_diff, c3_follow_git_fetch,
    c3_follow_git_grep, c3_follow_git_init, c3_follow_git_show, c3_follow_git_worktree_add;
C3Printer c3_print_git_diff, c3_print_git_grep, c3_print_git_ls_files, c3_print_git_rev_parse,
    c3_print_git_status;

/* git-discard.c */
C3Follower c3_follow_git_abort, c3_follow_git_checkout, c3_follow_git_checkout_index, c3_follow_git_clean,
    c3_follow_git_read_tree, c3_follow_git_reset, c3_follow_git_restore, c3_follow_git_rm,
    c3_follow_git_stash, c3_follow_git_switch, c3_follow_git_worktree_remove;

/* git-history.c */
C3Follower c3_follow_git_push, c3_follow_git_reflog_expire, c3_follow_git_stash_clear;
C3Printer c3_print_git_branch;

/* git-submodule.c */
C3Follower c3_follow_git_submodule_foreach, c3_follow_git_submodule_update;

/* Shared between them. */

/* Judges throwing away the changes in the submodules that @pathspecs take. */
void c3_call_reset_submodules (const C3ProgramCall *call, C3Fields pathspecs, gboolean is_recursive);
/* Moves a call of c3 to the folder that its --path names. */
void c3_call_enter_path (C3ProgramCall *call);
void c3_append_line (GString *out, const char *line);
/* A line end in a name cannot be told from the one after it, so c3 gives up on such a name. */
void c3_append_name (C3Shell *shell, GString *out, const char *name);
void c3_append_names (C3Shell *shell, GString *out, C3Fields names);
void c3_append_lines (GString *out, C3Fields lines);
/* Runs @command with each @mark in it replaced by @value. */
void c3_call_run_replacing (C3ProgramCall *call, C3Fields command, const char *mark, const char *value);
/* Fills in {}, {/}, {//}, {.} and {/.}, as fd does. */
C3Fields c3_fill_placeholders (C3Shell *shell, C3Fields command, const char *path);
/* Of @paths, those in which a search finds something, or may. */
void c3_print_matching_files (const C3ProgramCall *call, C3Fields paths, GString *out);
/* Follows the command in a KEY=VALUE that git takes for one run. */
void c3_follow_git_setting (C3ProgramCall *call, const char *setting);
/* Judges a lasting change to one of git's settings. */
void c3_judge_git_setting (const C3ProgramCall *call, const char *setting);

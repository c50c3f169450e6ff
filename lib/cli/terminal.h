/* Messages and progress on standard error, and the ways in which a process ends. */
#pragma once

/* Installs the reporter, and the signal handlers that remove unfinished output. */
void pf_terminal_start(const char *tool_name);

/* Wipes the progress line, and keeps it away: standard output is about to use the terminal. */
void pf_terminal_end_progress(void);

/* Thousands of files may each have a complaint. Between these two calls, the first few notes are
 * printed and the rest are counted. */
void pf_terminal_count_repeated_notes(void);
void pf_terminal_tell_every_note(void);

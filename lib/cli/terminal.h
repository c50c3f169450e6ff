/* Messages and progress on standard error, and the ways in which a process ends. */
#pragma once

/* Installs the reporter, and the signal handlers that remove unfinished output. */
void pf_terminal_start(const char *tool_name);

/* Wipes the progress line, and keeps it away: standard output is about to use the terminal. */
void pf_terminal_end_progress(void);

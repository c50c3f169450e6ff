/* Runs a command, and stands in for it towards the process that started this one. */
#pragma once

/* Waits for the command, and passes signals on to it meanwhile. They stay blocked afterwards, so
 * that the caller can finish its work. Returns the status as waitpid() gives it; a command that
 * cannot be run ends with 126 or 127, as in a shell. */
int pf_child_run(char *const *command);

/* That status as a shell's $? shows it. */
int pf_child_exit_code(int status);

/* Ends this process by the signal that ended the command, if one did. */
void pf_child_repeat_signal(int status);

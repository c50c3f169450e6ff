/* Runs a command as time(1) does: whoever started this process can treat it as the command. */
#pragma once

/* Waits for the command, and passes signals on to it meanwhile. They stay blocked afterwards, so
 * that the caller can finish its work. Returns the status as waitpid() gives it; a command that
 * cannot be run ends with 126 or 127, as in a shell. */
int pf_run_wrapped(char *const *command);

/* Ends this process by the signal that ended the command, if one did. */
void pf_repeat_signal(int status);

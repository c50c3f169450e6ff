/* Usage: timer-phases call|report|reset...
 * Does each in turn, on the timer "work". */
#include <string.h>

#include "timer/pf/timer.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "reset") == 0) {
            pf_timer_reset();
        } else if (strcmp(argv[i], "call") == 0) {
            PF_TIMER_SCOPE("work");
        } else if (pf_timer_report(stdout) != 0) {
            return 1;
        }
    }
    return 0;
}

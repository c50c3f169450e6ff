/* Reads a pipe to its end, and prints its capacity. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    char bytes[1 << 16];
    while (read(STDIN_FILENO, bytes, sizeof bytes) > 0)
        continue;
    printf("%d\n", fcntl(STDIN_FILENO, F_GETPIPE_SZ));
    return 0;
}

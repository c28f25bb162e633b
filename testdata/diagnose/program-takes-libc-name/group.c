int getpgrp(void)
{
    return -1;
}

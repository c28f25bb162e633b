int access(int group)
{
    return -1;
}

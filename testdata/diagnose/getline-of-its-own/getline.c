int getline(char *line, int size)
{
    line[0] = 0;
    return 0;
}
